package dev.cairn.server.postgres;

import dev.cairn.server.engine.Table;
import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.SqlState;
import dev.cairn.server.sql.Statement;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A statement with its values, and how far its rows have been fetched. A cursor is one too. */
final class Portal {
  private final Optional<Statement> statement;
  private final List<Expr> parameters;
  private final List<Integer> formats;
  private final boolean held;
  private Optional<List<Table.Column>> told;
  private @Nullable Outcome outcome;
  private int fetched;

  /** What a statement did. The tag of one with rows lacks their number. */
  record Outcome(String tag, Optional<Table> table) {
    static Outcome done(String tag) {
      return new Outcome(tag, Optional.empty());
    }
  }

  /**
   * @param formats none for text, one for all columns, or one for each
   * @param told the columns that the client expects, if it has been told any
   * @param held whether it outlives its transaction
   */
  Portal(
      Optional<Statement> statement,
      List<Expr> parameters,
      List<Integer> formats,
      Optional<List<Table.Column>> told,
      boolean held) {
    this.statement = statement;
    this.parameters = parameters;
    this.formats = formats;
    this.told = told;
    this.held = held;
  }

  static Portal of(Statement statement) {
    return new Portal(
        Optional.of(statement), List.of(), List.of(), Optional.empty(), /* held= */ false);
  }

  Optional<Statement> statement() {
    return statement;
  }

  boolean isHeld() {
    return held;
  }

  /** Runs the statement, the first time. */
  Outcome outcome(SqlSession session) {
    if (outcome == null) {
      Outcome found = session.run(statement.orElseThrow(), parameters);
      Optional<List<Integer>> types = found.table().map(table -> oids(table.columns()));
      if (types.isPresent()
          && told.map(Portal::oids).filter(expected -> !expected.equals(types.get())).isPresent()) {
        throw SqlState.NOT_SUPPORTED.error(
            "The columns have other types than when the statement was prepared. Prepare it again, or cast them.");
      }
      if (formats.size() > 1 && types.filter(all -> all.size() != formats.size()).isPresent()) {
        throw SqlState.PROTOCOL_VIOLATION.error("The formats do not match the columns.");
      }
      outcome = found;
    }
    return outcome;
  }

  private static List<Integer> oids(List<Table.Column> columns) {
    return columns.stream().map(column -> PgType.oidOf(column.type())).toList();
  }

  boolean isBinary(int column) {
    return isBinary(formats, column);
  }

  static boolean isBinary(List<Integer> formats, int index) {
    return !formats.isEmpty() && formats.get(formats.size() == 1 ? 0 : index) == 1;
  }

  /** Returns up to this many of the rows that are left. */
  List<List<@Nullable Object>> fetch(Table table, int most) {
    int first = fetched;
    fetched += Math.min(most, table.rows().size() - first);
    return table.rows().subList(first, fetched);
  }

  boolean hasMore(Table table) {
    return fetched < table.rows().size();
  }

  /** Returns how many values it keeps in memory. */
  long values() {
    return Optional.ofNullable(outcome)
        .flatMap(Outcome::table)
        .map(table -> (long) table.rows().size() * table.columns().size())
        .orElse(0L);
  }
}
