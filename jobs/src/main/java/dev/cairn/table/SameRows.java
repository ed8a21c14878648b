package dev.cairn.table;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Says that a version of a table has the rows of other versions, which its history does not lead
 * from: those of the table that it was copied from, or its own from before its history was purged.
 * Whatever has read one of those goes on from here, and need not start again.
 *
 * @param version absent for the table's first
 * @param ids as {@link VersionedTable#idOf} gives them
 */
public record SameRows(Optional<Version> version, List<String> ids) {
  /** The property that holds it. */
  public static final String KEY = "cairn.same-rows";

  private static final int MOST_IDS = 50;

  /** Returns the ids of the latest versions of a table that all have the same rows. */
  public static List<String> idsOfLatest(VersionedTable table) {
    List<String> ids = new ArrayList<>();
    Optional<SameRows> earlier = of(table.metadata());
    for (Commit commit : table.history().limit(MOST_IDS).toList()) {
      ids.add(table.idOf(commit.version()));
      earlier
          .filter(same -> same.target().equals(commit.version()))
          .ifPresent(same -> ids.addAll(same.ids()));
      boolean keepsFiles =
          table
              .listing()
              .filter(files -> files.addedBy(commit).isEmpty() && !files.removesFiles(commit))
              .isPresent();
      if ((commit.changesRows() && !keepsFiles) || table.changesColumns(commit)) {
        break;
      }
    }
    return ids.stream().limit(MOST_IDS).toList();
  }

  public static Optional<SameRows> of(TableMetadata metadata) {
    return Optional.ofNullable(metadata.properties().get(KEY))
        .filter(text -> text.matches("\\d{1,18}( \\S+)*"))
        .map(text -> List.of(text.split(" ", -1)))
        .map(
            words ->
                new SameRows(
                    Optional.of(new Version(Long.parseLong(words.get(0)))),
                    words.subList(1, words.size())));
  }

  public Version target() {
    return version.orElse(new Version(0));
  }

  public String format() {
    return Stream.concat(Stream.of(target().toString()), ids.stream()).collect(joining(" "));
  }
}
