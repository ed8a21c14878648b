package dev.cairn.definitions;

import static java.util.stream.Collectors.joining;

import dev.cairn.model.BigQueryName;
import dev.cairn.model.Completeness;
import dev.cairn.model.Dialect;
import dev.cairn.model.Origin;
import dev.cairn.model.Retention;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.text.SqlTokens;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Reads where the rows of a data source or semantic model come from. */
final class SourceReader {
  private static final String[] FORMATS = Origin.File.FORMATS.toArray(String[]::new);

  private SourceReader() {}

  /** Reads the source of {@code model}. If that fails, a table of its name stands in. */
  static Source read(YamlValue model, String name, Dialect dialect, DbtTables tables) {
    YamlValue from =
        dialect == Dialect.TRANSFORM
            ? model.need("sql_table", "sql_query", "dbt_model", "file", "jdbc", "bigquery")
            : model.need(
                "model", "node_relation", "sql_table", "sql_query", "file", "jdbc", "bigquery");
    Optional<Origin> origin = from.present() ? origin(from, name, tables) : Optional.empty();
    Source source =
        new Source(
            name,
            origin.orElse(new Origin.Table(new TableName(List.of(name)))),
            retention(model),
            model.position());
    return completed(source, completeThrough(model));
  }

  static Optional<Retention> retention(YamlValue model) {
    return model
        .get("retention")
        .or(cairnMeta(model).as(AllowedKeys.SOURCE_META).get("retention"))
        .positiveSpan()
        .map(Retention::of);
  }

  static YamlValue completeThrough(YamlValue model) {
    return model.get("complete_through").or(cairnMeta(model).get("complete_through"));
  }

  /** Returns a source with its {@code complete_through}, whose time is still to be filled in. */
  static Source completed(Source source, YamlValue value) {
    Optional<String> rule =
        value
            .text()
            .flatMap(
                text -> {
                  String word = text.strip().toLowerCase(Locale.ROOT);
                  List<String> words = List.of(Completeness.LAST_DAY, Completeness.PREVIOUS_DAY);
                  if (words.contains(word)) {
                    return Optional.of(word);
                  }
                  return SqlTokens.names(text).stream()
                          .anyMatch(Set.of("select", "values", "table")::contains)
                      ? query(value).map(sql -> ((Origin.Query) sql).sql())
                      : value.invalid(
                          "must be last_day, previous_day or a query that gives a date, such as SELECT max(day) FROM shop.loads, not '%s'"
                              .formatted(text));
                });
    return source.completedBy(
        rule.map(text -> new Completeness(source, text, "", Grain.DAY)).stream().toList());
  }

  /** Returns Cairn's own keys of a dbt item. */
  static YamlValue cairnMeta(YamlValue item) {
    return item.get("config").get("meta").get("cairn").or(item.get("meta").get("cairn"));
  }

  private static Optional<Origin> origin(YamlValue from, String name, DbtTables tables) {
    return switch (from.key()) {
      case "sql_table" -> from.tableName().map(Origin.Table::new);
      case "node_relation" -> DbtTables.relation(from).map(Origin.Table::new);
      case "model" -> tables.called(from, name).map(Origin.Table::new);
      case "dbt_model" ->
          from.text().orElse("").contains("(")
              ? tables.called(from, name).map(Origin.Table::new)
              : from.tableName().map(model -> new Origin.Table(tables.model(model.table(), name)));
      case "sql_query" -> query(from);
      case "file" -> file(from.as(AllowedKeys.FILE));
      case "jdbc" -> jdbc(from.as(AllowedKeys.JDBC));
      default -> bigQuery(from.as(AllowedKeys.BIGQUERY).need("table"));
    };
  }

  private static Optional<Origin> bigQuery(YamlValue table) {
    if (table.present() && table.verbatim().filter(String::isBlank).isPresent()) {
      return table.invalid("must name a table");
    }
    return bigQueryTable(table).map(Origin.InBigQuery::new);
  }

  static Optional<BigQueryName> bigQueryTable(YamlValue table) {
    return table
        .text()
        .flatMap(
            text ->
                BigQueryName.parse(text)
                    .or(
                        () ->
                            table.invalid(
                                "must read 'project.dataset.table' or 'dataset.table', not '%s'"
                                    .formatted(text))));
  }

  private static Optional<Origin> query(YamlValue from) {
    List<SqlTokens.Token> tokens = SqlTokens.of(from.text().orElse(""));
    int end = tokens.size();
    while (end > 0
        && (tokens.get(end - 1).kind() == SqlTokens.Kind.BLANK
            || tokens.get(end - 1).text().equals(";"))) {
      end--;
    }
    return end == 0
        ? from.invalid("must hold a query")
        : Optional.of(
            new Origin.Query(
                tokens.stream().limit(end).map(SqlTokens.Token::text).collect(joining())));
  }

  private static Optional<Origin> file(YamlValue file) {
    Optional<String> path = file.need("path").text();
    String extension =
        path.orElse("")
            .toLowerCase(Locale.ROOT)
            .replaceFirst("\\.(gz|bz2)$", "")
            .replaceFirst("(?s).*\\.", "")
            .replaceFirst("^(jsonl|ndjson)$", "json");
    Optional<String> format =
        !file.get("format").present() && List.of(FORMATS).contains(extension)
            ? Optional.of(extension)
            : file.need("format").keyword(FORMATS);
    Map<String, String> options = options(file.get("options"));
    String base = DefinitionFile.folderOf(file.position().file());
    return path.flatMap(at -> format.map(as -> new Origin.File(at, base, as, options)));
  }

  private static Optional<Origin> jdbc(YamlValue jdbc) {
    Optional<String> url = jdbc.need("url").text();
    Optional<String> table = jdbc.need("table").text();
    Map<String, String> options = options(jdbc.get("options"));
    return url.flatMap(at -> table.map(name -> new Origin.Jdbc(at, name, options)));
  }

  private static Map<String, String> options(YamlValue options) {
    if (options.present() && !options.isMapping()) {
      options.report("'options' must be a mapping of keys to values.");
    }
    Map<String, String> read = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (YamlValue option : options.values()) {
      if (!option.present()) {
        option.report(
            "The option '%s' has no value. Put quotes around null or an empty text."
                .formatted(option.key()));
      } else if (read.put(option.key(), option.verbatim().orElse("")) != null) {
        option.report("The key '%s' appears twice. Remove one.".formatted(option.key()));
      }
    }
    return read;
  }
}
