package dev.cairn.publish;

import static java.util.stream.Collectors.joining;

import dev.cairn.store.Owner;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;

/** One table's place in the fast cache: all that differs between the databases. */
interface CacheDatabase {
  /** Work on an open table. */
  interface Work<T> {
    T run(Connection connection, CacheMetadata label) throws SQLException;
  }

  /** A transaction, which is undone if it is closed without a commit. */
  interface Refresh extends AutoCloseable {
    Connection connection();

    /** Returns what the table held when the transaction began. */
    Optional<CacheMetadata> before();

    /** Leaves the table with these columns and no rows. */
    void reset(List<CacheColumn> columns) throws SQLException;

    /** Adds the missing indexes, and makes the rows and the label visible together. */
    void commit(CacheMetadata label) throws SQLException;

    @Override
    void close() throws SQLException;
  }

  /** Returns SQL that names the table. */
  String table();

  /** Returns SQL by which a column of text sorts as in Spark: by its bytes in UTF-8. */
  String bytewise(String column);

  /** Returns text as SQL, for a statement that takes no parameters. */
  String literal(Connection connection, String text) throws SQLException;

  /** Reads one version of the table, if Cairn made it. It does not wait for a writer. */
  <T> Optional<T> read(Work<T> work) throws SQLException;

  /** Starts a refresh, and refuses a table that is not this owner's. */
  Refresh refresh(Owner owner) throws SQLException;

  /** Removes the table if it is this owner's, and returns whether it did. */
  boolean drop(Owner owner) throws SQLException;

  /** Leaves no deleted row in the database's files. It may remove the table for that. */
  void purge(Owner owner) throws SQLException;

  /** Runs a statement whose text holds no value from outside, except as a quoted name. */
  static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    }
  }

  /** Returns the first value of a query, unless there is none or it is NULL. */
  static Optional<String> ask(Connection connection, String sql, String... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setString(i + 1, values[i]);
      }
      try (ResultSet rows = statement.executeQuery()) {
        return rows.next() ? Optional.ofNullable(rows.getString(1)) : Optional.empty();
      }
    }
  }

  static String create(String table, List<CacheColumn> columns) {
    return columns.stream()
        .map(CacheColumn::definition)
        .collect(joining(", ", "CREATE TABLE " + table + " (", ")"));
  }
}
