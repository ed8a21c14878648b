package dev.cairn.source;

import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Fallback;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.table.TableChange;
import dev.cairn.text.SqlTokens;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds the version of a joined table that a ledger saw, so that its change can be read from its
 * history.
 */
final class JoinedVersions {
  private static final int VERSIONS_SEARCHED = 5000;

  private JoinedVersions() {}

  /**
   * Returns the change since, if the joined source is one table whose rows can be taken one by one.
   *
   * @param isSeen tells by its id whether a version is that one. The ledger has only a hash
   */
  static Optional<TableChange> since(
      Sources sources, TrackedInput tracked, Predicate<String> isSeen) {
    if (!takesRowsAlone(tracked)) {
      return Optional.empty();
    }
    return Fallback.attemptOptional(
        () ->
            sources
                .open(tracked.source())
                .plain(PinnedTable.class)
                .map(PinnedTable::table)
                .filter(table -> table.listing().isPresent())
                .flatMap(
                    table ->
                        table
                            .versions()
                            .limit(VERSIONS_SEARCHED)
                            .filter(version -> isSeen.test(table.idOf(version)))
                            .findFirst()
                            .map(table::changeSince))
                .filter(
                    change ->
                        change.comparable()
                            && !change.reshapes(column -> reads(tracked, column.name()))));
  }

  /**
   * Returns whether each value of the joined source follows from the named columns of its own row.
   */
  static boolean takesRowsAlone(TrackedInput tracked) {
    return exprs(tracked)
        .noneMatch(expr -> SqlTokens.hasWindowFunction(expr) || SchemaChanges.hasStar(expr));
  }

  static boolean reads(TrackedInput tracked, String column) {
    return exprs(tracked)
        .anyMatch(expr -> SqlTokens.names(expr).contains(column.toLowerCase(Locale.ROOT)));
  }

  private static Stream<String> exprs(TrackedInput tracked) {
    Join join = tracked.join().orElseThrow();
    return Stream.of(
            tracked.terms().stream(),
            join.keys().stream().map(Join.Key::right),
            join.validity().stream().flatMap(valid -> Stream.of(valid.start(), valid.end())))
        .flatMap(terms -> terms)
        .map(SourceExpression::expr);
  }
}
