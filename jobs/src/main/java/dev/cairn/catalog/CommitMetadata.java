package dev.cairn.catalog;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.cairn.plan.Ledger;
import dev.cairn.platform.storage.ChecksummedJson;
import dev.cairn.platform.storage.DamagedFile;
import dev.cairn.table.Commit;
import dev.cairn.table.Version;
import dev.cairn.time.DaySet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What Cairn attaches to each of its commits.
 *
 * @param cairn the format version
 * @param id tells this commit from all others
 * @param base the last version that the writer had accounted for
 * @param ledger null in a commit that only fences off an earlier writer
 * @param replaced the condition for the rows that it replaced, if it did just that
 * @param days the same as days, if the condition was no more than that
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record CommitMetadata(
    int cairn,
    String id,
    Version base,
    @Nullable Ledger ledger,
    @Nullable String replaced,
    @Nullable ReplacedDays days) {
  /** The days of a column whose rows a commit replaced. */
  public record ReplacedDays(String column, DaySet days) {}

  public static boolean isIn(Commit commit) {
    return of(commit).isPresent();
  }

  /**
   * A commit whose metadata is damaged counts as someone else's, so its days are computed again.
   */
  public static Optional<CommitMetadata> of(Commit commit) {
    try {
      return Optional.of(commit.metadata())
          .filter(text -> text.startsWith("{\"cairn\":"))
          .map(text -> ChecksummedJson.read("The note", text, CommitMetadata.class));
    } catch (DamagedFile e) {
      return Optional.empty();
    }
  }
}
