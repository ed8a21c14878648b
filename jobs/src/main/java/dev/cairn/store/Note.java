package dev.cairn.store;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.cairn.lake.Checksummed;
import dev.cairn.lake.Commit;
import dev.cairn.lake.DamagedFile;
import dev.cairn.plan.Ledger;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What Cairn puts in a commit's {@code userMetadata}.
 *
 * @param cairn the format version
 * @param id tells this commit from all others
 * @param base the last version that the writer had accounted for
 * @param ledger null in a commit that only fences off an earlier writer
 * @param replaced the condition for the rows that it replaced, if it did just that
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record Note(int cairn, String id, long base, @Nullable Ledger ledger, @Nullable String replaced) {
  static boolean isIn(Commit commit) {
    return of(commit).isPresent();
  }

  /** A commit whose note is damaged counts as someone else's, so its days are computed again. */
  static Optional<Note> of(Commit commit) {
    try {
      return Optional.of(commit.userMetadata())
          .filter(text -> text.startsWith("{\"cairn\":"))
          .map(text -> Checksummed.read("The note", text, Note.class));
    } catch (DamagedFile e) {
      return Optional.empty();
    }
  }
}
