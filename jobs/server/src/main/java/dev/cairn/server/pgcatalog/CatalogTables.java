package dev.cairn.server.pgcatalog;

import static java.util.stream.Collectors.joining;

import dev.cairn.server.postgres.PgType;
import dev.cairn.server.postgres.SessionSettings;
import dev.cairn.text.Resources;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/** Makes the database that describes some virtual tables. */
final class CatalogTables {
  /** DuckDB has an information_schema of its own, which describes DuckDB. */
  static final String INFORMATION_SCHEMA = "info";

  /** The columns of each table, by its name in DuckDB. */
  static final Map<String, List<String>> TABLES = tables();

  static final String SCRIPT = Resources.text(CatalogTables.class, "catalog.sql");

  private static final Map<String, String> TYPES =
      Map.of(
          "b",
          "BOOLEAN DEFAULT false",
          "s",
          "SMALLINT DEFAULT 0",
          "i",
          "INTEGER DEFAULT 0",
          "o",
          "BIGINT DEFAULT 0",
          "f",
          "FLOAT DEFAULT 0",
          "t",
          "TIMESTAMPTZ",
          "n",
          "INTEGER",
          "T",
          "VARCHAR[]",
          "S",
          "SMALLINT[]",
          "O",
          "BIGINT[]");

  /** The first number that PostgreSQL leaves to users' objects, after that of the schema. */
  private static final int FIRST_OID = 16_385;

  private CatalogTables() {}

  static DuckDBConnection create(List<PgCatalog.Relation> relations, ZoneId zone)
      throws SQLException {
    Properties shut = new Properties();
    shut.putAll(
        Map.of(
            "enable_external_access",
            "false",
            "autoinstall_known_extensions",
            "false",
            "autoload_known_extensions",
            "false",
            "threads",
            "1",
            "memory_limit",
            "256MB",
            "jdbc_stream_results",
            "true"));
    DuckDBConnection database = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", shut);
    try (java.sql.Statement setup = database.createStatement()) {
      setup.execute(
          "CREATE SCHEMA "
              + INFORMATION_SCHEMA
              + ";"
              + TABLES.entrySet().stream()
                  .map(table -> create(table.getKey(), table.getValue()))
                  .collect(joining(";")));
      // The arguments of a function in FROM cannot read a table.
      setup.execute(
          SessionSettings.defaults(zone).entrySet().stream()
              .map(
                  setting ->
                      CatalogText.literal(setting.getKey())
                          + ": "
                          + CatalogText.literal(setting.getValue()))
              .collect(joining(", ", "CREATE MACRO cairn_setting_map() AS MAP {", "}")));
      fill(
          database,
          "cairn_types",
          "oid, array_oid, name, sql, length, category",
          Stream.of(PgType.values())
              .map(
                  type ->
                      List.of(
                          type.oid(),
                          type.arrayOid(),
                          type.label(),
                          type.sql(),
                          type.length(),
                          type.category())));
      fill(
          database,
          "cairn_tables",
          "oid, name, description",
          IntStream.range(0, relations.size())
              .mapToObj(
                  i ->
                      List.of(
                          FIRST_OID + i, relations.get(i).name(), relations.get(i).description())));
      fill(
          database,
          "cairn_columns",
          "relation, place, name, description, type, modifier",
          IntStream.range(0, relations.size())
              .boxed()
              .flatMap(i -> columns(FIRST_OID + i, relations.get(i).columns())));
      setup.execute(SCRIPT);
      setup.execute(
          "SET GLOBAL integer_division = true; SET GLOBAL max_temp_directory_size = '0 B'; SET GLOBAL default_null_order = 'NULLS_LAST_ON_ASC_FIRST_ON_DESC'");
      setup.execute(
          "SET GLOBAL TimeZone = "
              + CatalogText.literal(zone.getId().matches("[A-Za-z_/]+") ? zone.getId() : "UTC")
              + "; SET GLOBAL lock_configuration = true");
      return database;
    } catch (SQLException e) {
      database.close();
      throw new IllegalStateException("Cannot make the catalog", e);
    }
  }

  private static Stream<List<?>> columns(int relation, List<PgCatalog.Attribute> columns) {
    return IntStream.range(0, columns.size())
        .mapToObj(
            i ->
                List.of(
                    relation,
                    i + 1,
                    columns.get(i).name(),
                    columns.get(i).description(),
                    PgType.oidOf(columns.get(i).type()),
                    PgType.modifierOf(columns.get(i).type())));
  }

  private static String create(String table, List<String> columns) {
    return columns.stream()
        .map(
            column ->
                '"'
                    + StringUtils.substringBefore(column, ":")
                    + "\" "
                    + TYPES.getOrDefault(StringUtils.substringAfter(column, ":"), "VARCHAR"))
        .collect(joining(", ", "CREATE TABLE " + table + " (", ")"));
  }

  /** Makes a table of texts, from which the script fills the others. */
  private static void fill(
      DuckDBConnection database, String table, String columns, Stream<List<?>> rows)
      throws SQLException {
    try (java.sql.Statement setup = database.createStatement()) {
      setup.execute(create(table, List.of(columns.split(", ", -1))));
    }
    try (DuckDBAppender appender =
        database.createAppender(DuckDBConnection.DEFAULT_SCHEMA, table)) {
      for (List<?> row : rows.toList()) {
        appender.beginRow();
        for (Object value : row) {
          appender.append(value.toString());
        }
        appender.endRow();
      }
    }
  }

  private static Map<String, List<String>> tables() {
    return Resources.text(CatalogTables.class, "tables.txt")
        .replace("\n ", "")
        .lines()
        .filter(line -> !line.startsWith("#"))
        .map(line -> List.of(line.split(" ", -1)))
        .collect(Collectors.toMap(words -> words.get(0), words -> words.subList(1, words.size())));
  }
}
