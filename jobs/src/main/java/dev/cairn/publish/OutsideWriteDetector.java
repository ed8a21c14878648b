package dev.cairn.publish;

import dev.cairn.text.Hashes;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * Shows whether anyone has written to a table in PostgreSQL since Cairn did. It is a trigger that
 * erases its own comment at every write, and each refresh ends by putting the comment back.
 */
final class OutsideWriteDetector {
  private static final String TRIGGER = "cairn_unchanged";

  private final String table;
  private final String function;

  /** Both names are SQL, and that of the table includes its schema. */
  OutsideWriteDetector(String schema, String table) {
    this.table = table;
    this.function = schema + ".cairn_" + Hashes.of(table) + "()";
  }

  boolean isSet(Connection connection) throws SQLException {
    return ask(connection, "CASE WHEN tgenabled = 'A' THEN obj_description(oid, 'pg_trigger') END");
  }

  void set(Connection connection) throws SQLException {
    if (!ask(connection, "oid")) {
      // Only a table's owner may comment on its trigger, so the function runs as that.
      CacheDatabase.execute(
          connection,
          """
          CREATE OR REPLACE FUNCTION %s RETURNS trigger
          LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
          BEGIN
            EXECUTE format('COMMENT ON TRIGGER %%I ON %%I.%%I IS NULL', TG_NAME, TG_TABLE_SCHEMA, TG_TABLE_NAME);
            RETURN NULL;
          END $$"""
              .formatted(function));
      CacheDatabase.execute(
          connection,
          "CREATE TRIGGER %s BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON %s EXECUTE PROCEDURE %s"
              .formatted(TRIGGER, table, function));
    }
    CacheDatabase.execute(
        connection, "ALTER TABLE %s ENABLE ALWAYS TRIGGER %s".formatted(table, TRIGGER));
    CacheDatabase.execute(
        connection,
        "COMMENT ON TRIGGER %s ON %s IS 'The rows are as Cairn wrote them'"
            .formatted(TRIGGER, table));
  }

  /** Removes what is left once the table is dropped. */
  void remove(Connection connection) throws SQLException {
    CacheDatabase.execute(connection, "DROP FUNCTION IF EXISTS " + function);
  }

  private boolean ask(Connection connection, String value) throws SQLException {
    return CacheDatabase.ask(
            connection,
            "SELECT %s FROM pg_trigger WHERE tgrelid = to_regclass(?) AND tgname = '%s'"
                .formatted(value, TRIGGER),
            table)
        .isPresent();
  }
}
