package dev.cairn.definitions;

import dev.cairn.model.BigQueryName;
import dev.cairn.model.Dialect;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Materialization;
import dev.cairn.model.MetricQuery;
import dev.cairn.model.Mirror;
import dev.cairn.model.Position;
import dev.cairn.model.TableName;
import dev.cairn.model.TableOptions;
import dev.cairn.time.Times;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads Transform's materializations, and dbt's saved queries and their exports. */
final class MaterializationReader {
  /**
   * What a {@code destinations} list asks for.
   *
   * @param rollups those of all its items, since each is also a table of the warehouse
   * @param mirrors one for each location and table, however often the list names it
   */
  record Destinations(List<List<LocatedText>> rollups, List<Mirror> mirrors) {}

  private MaterializationReader() {}

  static Optional<Materialization> materialization(YamlValue item) {
    item.as(AllowedKeys.MATERIALIZATION);
    MetricQuery query =
        new MetricQuery(
            item.need("metrics").each(YamlValue::mention),
            item.need("dimensions").each(YamlValue::mention),
            List.of(),
            List.of(),
            Optional.empty());
    return read(
        item.need("name"),
        Dialect.TRANSFORM,
        item,
        query,
        item::get,
        item.get("destination_table").tableName());
  }

  /** Returns the saved query and its exports. An export of the query's own name takes its place. */
  static List<Materialization> savedQuery(YamlValue item) {
    YamlValue params =
        item.as(AllowedKeys.SAVED_QUERY).need("query_params").as(AllowedKeys.QUERY_PARAMS);
    MetricQuery query =
        new MetricQuery(
            params.get("metrics").each(YamlValue::mention),
            params.get("group_by").each(YamlValue::mention),
            MetricReader.filters(params.get("where")),
            params.get("order_by").each(YamlValue::mention),
            limit(params.get("limit")));
    YamlValue keys = SourceReader.cairnMeta(item).as(AllowedKeys.TABLE_META);
    List<Materialization> exports =
        item.get("exports")
            .each(export -> export(export.as(AllowedKeys.EXPORT), item, query, keys));
    Optional<Materialization> own =
        read(
                item.need("name"),
                Dialect.DBT,
                item,
                query,
                keys::get,
                keys.get("destination_table").tableName())
            .filter(
                saved ->
                    exports.stream()
                        .noneMatch(export -> export.name().equalsIgnoreCase(saved.name())));
    return Stream.concat(own.stream(), exports.stream()).toList();
  }

  private static Optional<Materialization> export(
      YamlValue export, YamlValue savedQuery, MetricQuery query, YamlValue inherited) {
    YamlValue config = export.get("config").as(AllowedKeys.EXPORT_CONFIG);
    config.get("export_as").keyword("table", "view");
    YamlValue own = SourceReader.cairnMeta(export).as(AllowedKeys.TABLE_META);
    YamlValue schema =
        config.get("schema", "schema_name").or(savedQuery.get("config").get("schema"));
    List<String> parts =
        Stream.of(
                schema.present() ? config.get("database") : schema,
                schema,
                config.get("alias").or(export.get("name")))
            .flatMap(part -> part.text().stream())
            .toList();
    Optional<TableName> destination =
        own.get("destination_table")
            .tableName()
            .or(() -> parts.isEmpty() ? Optional.empty() : Optional.of(new TableName(parts)));
    // A disabled export is read too, so that its mistakes are reported.
    Optional<Materialization> read =
        read(
            export.need("name"),
            Dialect.DBT,
            savedQuery,
            query,
            key -> key.equals("renamed_from") ? own.get(key) : own.get(key).or(inherited.get(key)),
            destination);
    return config.get("enabled").flag(/* ifAbsent= */ true) ? read : Optional.empty();
  }

  private static Optional<Materialization> read(
      YamlValue name,
      Dialect dialect,
      YamlValue item,
      MetricQuery query,
      Function<String, YamlValue> keys,
      Optional<TableName> destination) {
    Destinations destinations = destinations(keys.apply("destinations"));
    Map<String, Position> layout = new HashMap<>();
    Stream.of("partition_by", "cluster_by")
        .flatMap(key -> keys.apply(key).each(YamlValue::mention).stream())
        .forEach(column -> layout.putIfAbsent(column.text(), column.position()));
    TableOptions options = options(keys);
    return name.verbatim()
        .map(
            text ->
                new Materialization(
                    text.strip(),
                    dialect,
                    item.get("description").text(),
                    item.get("owners").each(YamlValue::text),
                    query,
                    destination,
                    destinations.rollups(),
                    destinations.mirrors(),
                    options,
                    zone(keys.apply("time_zone")),
                    layout,
                    name.position()));
  }

  static Destinations destinations(YamlValue list) {
    List<List<LocatedText>> rollups = new ArrayList<>();
    Map<List<Object>, Mirror> mirrors = new LinkedHashMap<>();
    for (YamlValue target : list.items()) {
      target.as(AllowedKeys.DESTINATION).get("format").keyword("wide");
      List<List<LocatedText>> own =
          target.get("rollups", "dimension_sets").items().stream()
              .map(rollup -> rollup.each(YamlValue::mention))
              .toList();
      rollups.addAll(own);
      target
          .need("location")
          .keyword("dw", "fast_cache", "bigquery", "tableau")
          .filter(location -> !location.equals("dw"))
          .map(location -> Mirror.Location.valueOf(location.toUpperCase(Locale.ROOT)))
          .map(location -> new Mirror(location, table(target, location), own, target.position()))
          .ifPresent(
              mirror ->
                  mirrors.merge(List.of(mirror.location(), mirror.table()), mirror, Mirror::plus));
    }
    return new Destinations(rollups, List.copyOf(mirrors.values()));
  }

  private static Optional<String> table(YamlValue target, Mirror.Location location) {
    return location == Mirror.Location.BIGQUERY
        ? SourceReader.bigQueryTable(target.get("table")).map(BigQueryName::toString)
        : Optional.empty();
  }

  private static TableOptions options(Function<String, YamlValue> keys) {
    List<String> partitionBy = keys.apply("partition_by").each(YamlValue::text);
    if (partitionBy.size() > 1) {
      keys.apply("partition_by")
          .report("'partition_by' takes one column. Put the others in 'cluster_by'.");
    }
    return new TableOptions(
        partitionBy.stream().findFirst(),
        keys.apply("cluster_by").each(YamlValue::text),
        day(keys.apply("first_timestamp")),
        keys.apply("lookback").span(),
        keys.apply("ttl").positiveSpan(),
        keys.apply("keep_states").flag(),
        keys.apply("dimension_changes").keyword("restate", "keep").equals(Optional.of("keep")),
        keys.apply("checks").each(MaterializationReader::check),
        day(keys.apply("closed_through")),
        keys.apply("keep_changes").span().orElse(TableOptions.KEEP_CHANGES),
        keys.apply("renamed_from").text().map(String::strip));
  }

  static Optional<TableOptions.Check> check(YamlValue item) {
    Optional<String> name = item.as(AllowedKeys.CHECK).need("name").text();
    return item.need("expr")
        .text()
        .flatMap(expr -> name.map(called -> new TableOptions.Check(called, expr, item.position())));
  }

  static Optional<LocalDate> day(YamlValue value) {
    try {
      return value
          .text()
          .map(text -> LocalDate.parse(text.replaceFirst("[T ]\\d\\d:\\d\\d.*", "")));
    } catch (DateTimeParseException e) {
      return value.invalid("must be a date such as 2024-01-31, not '" + e.getParsedString() + "'");
    }
  }

  private static Optional<ZoneId> zone(YamlValue value) {
    return value
        .text()
        .flatMap(
            text ->
                Times.zone(text)
                    .or(
                        () ->
                            value.invalid(
                                "must be a zone such as UTC or Europe/Amsterdam, not '%s'"
                                    .formatted(text))));
  }

  private static Optional<Integer> limit(YamlValue value) {
    return value
        .text()
        .flatMap(
            text ->
                text.matches("\\d{1,9}")
                    ? Optional.of(Integer.valueOf(text))
                    : value.invalid("must be a number of rows, not '" + text + "'"));
  }
}
