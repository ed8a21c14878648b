package dev.cairn.publish;

import static java.util.stream.Collectors.joining;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.RequestContext;
import dev.cairn.platform.Session;
import dev.cairn.store.Owner;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.Row;

/** Keeps one table of the fast cache equal to the table that it mirrors. */
final class CachedTable implements Destination {
  private static final int ROWS_PER_BATCH = 2048;

  private final Session session;
  private final Owner owner;
  private final CacheDatabase database;

  CachedTable(Session session, Owner owner, CacheDatabase database) {
    this.session = session;
    this.owner = owner;
    this.database = database;
  }

  @Override
  public boolean holds(Publication wanted) {
    try {
      CacheMetadata label = CacheMetadata.of(owner, (Publication.Table) wanted);
      return database.read((connection, found) -> found.equals(label)).orElse(false);
    } catch (SQLException e) {
      // The refresh that follows either mends this or reports it.
      return false;
    }
  }

  @Override
  public DaySet sync(Publication wanted, Runnable guard) {
    Publication.Table table = (Publication.Table) wanted;
    CacheMetadata label = CacheMetadata.of(owner, table);
    try (CacheDatabase.Refresh refresh = database.refresh(owner)) {
      DaySet days =
          refresh
              .before()
              .map(before -> before.stamp().daysBehind(label.stamp(), table))
              .orElse(DaySet.ALL);
      if (!days.isEmpty()) {
        Iterator<Row> rows =
            ChangedDays.rowsOn(table, days)
                .selectExpr(
                    label.columns().stream()
                        .map(column -> column.kind().stored(column.name()))
                        .toArray(String[]::new))
                .toLocalIterator();
        if (days.equals(DaySet.ALL)) {
          refresh.reset(label.columns());
        } else {
          delete(refresh.connection(), table.time().flatMap(label::column).orElseThrow(), days);
        }
        insert(refresh.connection(), label.columns(), rows);
      }
      for (Map.Entry<String, String> column : table.comments().entrySet()) {
        CacheDatabase.execute(
            refresh.connection(),
            "COMMENT ON COLUMN %s.%s IS %s"
                .formatted(
                    database.table(),
                    CacheColumn.identifier(column.getKey()),
                    database.literal(refresh.connection(), column.getValue())));
      }
      guard.run();
      refresh.commit(label);
      return days;
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public void purge(Publication wanted, Runnable guard) {
    try {
      database.purge(owner);
    } catch (SQLException e) {
      throw failure(e);
    }
    if (!holds(wanted)) {
      var unused = sync(wanted, guard);
    }
  }

  @Override
  public boolean drop() {
    try {
      return database.drop(owner);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  private void delete(Connection connection, CacheColumn time, DaySet days) throws SQLException {
    String delete = "DELETE FROM " + database.table() + " WHERE ";
    for (DayRange range : days.ranges()) {
      DayBounds bounds = new DayBounds(time, range, session.zone());
      try (PreparedStatement statement = connection.prepareStatement(delete + bounds.sql())) {
        bounds.bind(statement);
        statement.executeUpdate();
      }
    }
    if (days.hasUntimed()) {
      CacheDatabase.execute(connection, delete + time.sql() + " IS NULL");
    }
  }

  private void insert(Connection connection, List<CacheColumn> columns, Iterator<Row> rows)
      throws SQLException {
    List<CacheType> types = columns.stream().map(CacheColumn::kind).toList();
    String insert =
        "INSERT INTO %s (%s) VALUES (%s)"
            .formatted(
                database.table(),
                columns.stream().map(CacheColumn::sql).collect(joining(", ")),
                String.join(", ", Collections.nCopies(columns.size(), "?")));
    try (PreparedStatement statement = connection.prepareStatement(insert)) {
      for (long count = 1; rows.hasNext(); count++) {
        Row row = rows.next();
        for (int i = 0; i < types.size(); i++) {
          types.get(i).bind(statement, i + 1, row.get(i));
        }
        statement.addBatch();
        if (count % ROWS_PER_BATCH == 0) {
          RequestContext.checkNotCancelled();
          statement.executeBatch();
        }
      }
      statement.executeBatch();
    }
  }

  /** A batch's own message is the statement with all its values, so the cause speaks instead. */
  private static UserError failure(SQLException e) {
    SQLException cause = Objects.requireNonNullElse(e.getNextException(), e);
    return new UserError(
        ErrorCode.MIRROR_FAILED, "The database says: " + cause.getMessage(), cause);
  }
}
