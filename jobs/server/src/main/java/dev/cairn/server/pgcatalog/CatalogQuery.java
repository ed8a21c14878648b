package dev.cairn.server.pgcatalog;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.server.sql.Functions;
import dev.cairn.server.sql.SqlState;
import dev.cairn.server.sql.VirtualTable;
import dev.cairn.text.Json;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * A query as DuckDB's own parser reads it. It is checked against the catalog's tables and a list of
 * functions, and given PostgreSQL's meaning where the two differ.
 */
final class CatalogQuery {
  private static final Set<String> FUNCTIONS =
      Stream.concat(
              Pattern.compile("CREATE MACRO ([\\w.]+)")
                  .matcher(CatalogTables.SCRIPT)
                  .results()
                  .map(
                      macro ->
                          StringUtils.removeStart(
                              macro.group(1), CatalogTables.INFORMATION_SCHEMA + ".")),
              Stream.of(
                  ("+ - * / // % & | << >> || && @> <@ ~~ !~~ ~~* !~~* abs array_agg array_length array_position array_to_string avg bool_and bool_or btrim cardinality ceil char_length chr concat concat_ws count count_star"
                          + " date_part date_trunc dense_rank exp ln log log10 pow power sign sqrt first_value floor generate_series generate_subscripts get_current_timestamp greatest ilike_escape lag lead least left length like_escape list_value lower ltrim max min mod"
                          + " not_ilike_escape not_like_escape now nullif position rank regexp_matches right round row row_number rtrim split_part starts_with string_agg string_to_array strpos substr substring sum timezone trim trunc unnest upper")
                      .split(" ", -1)))
          .collect(Collectors.toSet());

  private static final Set<String> TABLE_FUNCTIONS =
      Set.of(
          "unnest",
          "generate_series",
          "pg_get_keywords",
          "pg_partition_ancestors",
          "pg_options_to_table");
  private static final Set<String> RELATION_FUNCTIONS =
      Set.of("to_regclass", "cairn_regclass_text", "obj_description", "col_description");
  private static final Set<String> KINDS_OF_FROM =
      Set.of("EMPTY", "BASE_TABLE", "JOIN", "SUBQUERY", "TABLE_FUNCTION", "EXPRESSION_LIST");
  private static final Set<String> OID_TYPES =
      Set.of("regclass", "regtype", "regnamespace", "regproc");

  private final VirtualTable.Schema schema;
  private final Set<String> commonTables = new HashSet<>();
  private final List<String> names = new ArrayList<>();
  private boolean readsRelations;
  private String sql = "";

  private CatalogQuery(VirtualTable.Schema schema) {
    this.schema = schema;
  }

  static CatalogQuery of(String text, Connection parser, VirtualTable.Schema schema)
      throws SQLException {
    JsonNode parsed =
        Json.read(call(parser, "json_serialize_sql(?::VARCHAR)", text), JsonNode.class);
    if (parsed.path("error").asBoolean() || parsed.path("statements").size() != 1) {
      throw SqlState.SYNTAX.error(
          StringUtils.capitalize(parsed.path("error_message").asText("That is not one query"))
              + ".");
    }
    CatalogQuery query = new CatalogQuery(schema);
    JsonNode root = parsed.path("statements").get(0).path("node");
    root.findValues("cte_map")
        .forEach(
            map ->
                map.path("map")
                    .forEach(entry -> query.commonTables.add(entry.path("key").asText())));
    query.name(root);
    query.visit(parsed);
    query.sql = call(parser, "json_deserialize_sql(?::VARCHAR)", Json.write(parsed));
    return query;
  }

  private static String call(Connection parser, String function, String argument)
      throws SQLException {
    try (PreparedStatement call =
        parser.prepareStatement("SELECT CAST(" + function + " AS VARCHAR)")) {
      call.setString(1, argument);
      try (ResultSet result = call.executeQuery()) {
        return result.next() ? result.getString(1) : "";
      }
    }
  }

  String sql() {
    return sql;
  }

  /** Returns PostgreSQL's names for the columns, or none if a star gives them. */
  List<String> names() {
    return names.contains("*") ? List.of() : names;
  }

  boolean readsRelations() {
    return readsRelations;
  }

  /** What is selected as the number of a table or a type is shown as its name. */
  private void name(JsonNode query) {
    if (!query.has("select_list")) {
      names.add("*");
      return;
    }
    for (JsonNode item : query.path("select_list")) {
      names.add(item.path("alias").asText().isEmpty() ? nameOf(item) : item.path("alias").asText());
      oidType(item).ifPresent(type -> wrap(item, "cairn_" + type + "_text"));
    }
  }

  private static String nameOf(JsonNode value) {
    String function = value.path("function_name").asText();
    return switch (value.path("class").asText()) {
      case "STAR" -> "*";
      case "COLUMN_REF" ->
          value.path("column_names").get(value.path("column_names").size() - 1).asText();
      case "CAST" -> nameOf(value.path("child"));
      case "FUNCTION", "WINDOW" ->
          function.equals("cairn_named")
              ? value.at("/children/0/value/value").asText()
              : function.matches("\\w+") ? function.replace("count_star", "count") : "?column?";
      default -> "?column?";
    };
  }

  private void visit(JsonNode node) {
    if (node.has("class")) {
      expression((ObjectNode) node);
    } else if (node.has("sample") && node.has("alias")) {
      from((ObjectNode) node);
    } else if (node.path("type").asText().equals("RECURSIVE_CTE_NODE")
        || node.path("type").asText().equals("CTE_NODE")) {
      commonTables.add(node.path("cte_name").asText());
    }
    for (JsonNode item : node.path("select_list")) {
      // Selected, it gives rows in PostgreSQL and one list in DuckDB.
      if (item.path("function_name").asText().equals("generate_series")) {
        wrap(item, "unnest");
      }
    }
    node.forEach(this::visit);
  }

  private void from(ObjectNode node) {
    String kind = node.path("type").asText();
    if (!KINDS_OF_FROM.contains(kind)) {
      throw SqlState.NOT_SUPPORTED.error("That is no query of PostgreSQL's.");
    }
    if (kind.equals("BASE_TABLE")) {
      String name =
          Stream.of("catalog_name", "schema_name", "table_name")
              .map(part -> node.path(part).asText())
              .filter(part -> !part.isEmpty())
              .collect(joining("."));
      boolean own = CatalogTables.TABLES.containsKey(name);
      // A name that a WITH elsewhere gives could reach one of DuckDB's own views here.
      if (!own
          && !(commonTables.contains(name)
              && !name.matches("(?i)(duckdb_|pragma_|sqlite_|pg_|cairn_).*|.*\\..*"))) {
        throw schema.unknown(
            name.replaceFirst(
                "^" + CatalogTables.INFORMATION_SCHEMA + "\\.", "information_schema."));
      }
      readsRelations |=
          own
              && name.matches(
                  "pg_(class|attribute|description|tables)|\\w+\\.(tables|columns|table_privileges)");
    } else if (kind.equals("TABLE_FUNCTION")) {
      String function = node.at("/function/function_name").asText();
      // Any other function gives one row. It is checked when the visit reaches it.
      if (!TABLE_FUNCTIONS.contains(function)) {
        wrap(node.path("function"), "list_value");
        wrap(node.path("function"), "unnest");
      }
      // The one column of a function goes by its alias.
      if (!node.path("alias").asText().isEmpty()
          && node.path("column_name_alias").isEmpty()
          && !(TABLE_FUNCTIONS.contains(function) && function.startsWith("pg_"))) {
        node.putArray("column_name_alias").add(node.path("alias").asText());
      }
    }
  }

  private void expression(ObjectNode node) {
    JsonNode child = node.path("child");
    if (oidType(node).isPresent()) {
      become(node, "to_" + oidType(node).get(), List.of(child));
    } else if (node.at("/cast_type/id").asText().equals("VARCHAR") && oidType(child).isPresent()) {
      become(node, "cairn_" + oidType(child).get() + "_text", List.of(child));
    } else if (node.at("/cast_type/id").asText().equals("LIST")
        && child.at("/value/value").asText().startsWith("{")) {
      wrap(child, "cairn_array");
    } else if (isAnyOfArray(node)) {
      JsonNode array = node.at("/subquery/node/select_list/0/children/0");
      readArrayText(array);
      become(node, "cairn_any", List.of(child, array));
    }
    if (!node.has("function_name")) {
      return;
    }
    String function = node.path("function_name").asText();
    switch (function) {
      case "regexp_full_match" -> node.put("function_name", "regexp_matches");
      case "~*", "!~*" ->
          node.put("function_name", function.equals("~*") ? "cairn_matches" : "cairn_mismatches")
              .put("is_operator", false);
      case "unnest" -> node.path("children").forEach(CatalogQuery::readArrayText);
      default -> {
        if (!FUNCTIONS.contains(function)) {
          throw Functions.unknown(function);
        }
      }
    }
    readsRelations |= RELATION_FUNCTIONS.contains(function);
  }

  /** DuckDB reads {@code = ANY (array)} as a subquery, which it refuses in an outer join. */
  private static boolean isAnyOfArray(JsonNode value) {
    JsonNode query = value.at("/subquery/node");
    return value.path("subquery_type").asText().equals("ANY")
        && value.path("comparison_type").asText().equals("COMPARE_EQUAL")
        && query.at("/from_table/type").asText().equals("EMPTY")
        && query.path("where_clause").isNull()
        && query.path("modifiers").isEmpty()
        && query.at("/select_list/0/function_name").asText().equalsIgnoreCase("unnest");
  }

  private static void readArrayText(JsonNode value) {
    if (value.at("/value/value").asText().startsWith("{")) {
      wrap(value, "cairn_array");
    }
  }

  private static Optional<String> oidType(JsonNode value) {
    return Optional.of(value.at("/cast_type/type_info/name").asText()).filter(OID_TYPES::contains);
  }

  private static void wrap(JsonNode value, String function) {
    become(value, function, List.of(value.deepCopy()));
  }

  /** Turns an expression into a call, under the same alias. */
  private static void become(JsonNode value, String function, List<JsonNode> arguments) {
    String alias = value.path("alias").asText();
    ObjectNode node =
        ((ObjectNode) value)
            .removeAll()
            .put("class", "FUNCTION")
            .put("type", "FUNCTION")
            .put("alias", alias)
            .put("function_name", function);
    arguments.forEach(
        argument -> node.withArray("children").add(((ObjectNode) argument).put("alias", "")));
    node.putObject("order_bys").put("type", "ORDER_MODIFIER").putArray("orders");
  }
}
