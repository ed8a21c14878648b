package dev.cairn.definitions;

import static dev.cairn.text.Sql.quote;

import dev.cairn.model.Origin;
import dev.cairn.model.Position;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.model.TimeSpine;
import dev.cairn.time.Grain;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads dbt's time spines. */
final class SpineReader {
  private static final String CONVENTIONAL = "metricflow_time_spine";

  private SpineReader() {}

  /**
   * Reads a {@code project_configuration}. The older form counts only where the newer is absent.
   */
  static List<TimeSpine> configured(YamlValue configuration) {
    configuration.as(AllowedKeys.PROJECT_CONFIGURATION);
    return Stream.concat(
            configuration.get("time_spines").each(SpineReader::spine).stream(),
            configuration.get("time_spine_table_configurations").each(SpineReader::older).stream())
        .toList();
  }

  /** Reads the spine on a dbt model, if it is one. */
  static Optional<TimeSpine> onModel(YamlValue model, DbtTables tables) {
    YamlValue spine = model.get("time_spine").as(AllowedKeys.MODEL_SPINE);
    YamlValue name = spine.need("standard_granularity_column");
    if (!name.present()) {
      return Optional.empty();
    }
    Optional<YamlValue> column =
        model.get("columns").items().stream()
            .filter(
                item -> item.get("name").text().orElse("").equalsIgnoreCase(name.text().orElse("")))
            .findFirst();
    if (column.isEmpty()) {
      return name.invalid("must name one of the model's 'columns', which gives its 'granularity'");
    }
    return of(
        spine,
        model.need("name").text().map(table -> tables.model(table, "")),
        name,
        column.get().need("granularity"));
  }

  /** Returns the model that dbt takes as its spine without a declaration, if there is one. */
  static Optional<TimeSpine> conventional(DbtTables tables) {
    if (!tables.hasModel(CONVENTIONAL)) {
      return Optional.empty();
    }
    Origin table = new Origin.Table(tables.model(CONVENTIONAL, ""));
    Source source =
        new Source(CONVENTIONAL, table, Optional.empty(), new Position(CONVENTIONAL + ".sql", 1));
    return Optional.of(
        new TimeSpine(source, quote("date_day"), Grain.DAY, Map.of(), /* declared= */ false));
  }

  private static Optional<TimeSpine> spine(YamlValue item) {
    YamlValue column =
        item.as(AllowedKeys.TIME_SPINE).need("primary_column").as(AllowedKeys.SPINE_COLUMN);
    return of(
        item,
        DbtTables.relation(item.need("node_relation")),
        column.need("name"),
        column.need("time_granularity"));
  }

  private static Optional<TimeSpine> older(YamlValue item) {
    return of(
        item.as(AllowedKeys.SPINE_TABLE),
        item.need("location").tableName(),
        item.need("column_name"),
        item.need("grain"));
  }

  private static Optional<TimeSpine> of(
      YamlValue item, Optional<TableName> table, YamlValue column, YamlValue granularity) {
    Map<String, String> custom = new HashMap<>();
    for (YamlValue grain : item.get("custom_granularities").items()) {
      grain
          .as(AllowedKeys.CUSTOM_GRAIN)
          .need("name")
          .name()
          .ifPresent(name -> custom.put(name, quote(grain.get("column_name").text().orElse(name))));
    }
    Optional<Grain> grain = granularity.grain();
    Optional<String> name = column.text();
    if (table.isEmpty() || grain.isEmpty() || name.isEmpty()) {
      return Optional.empty();
    }
    Source source =
        new Source(
            table.get().table(), new Origin.Table(table.get()), Optional.empty(), item.position());
    return Optional.of(
        new TimeSpine(source, quote(name.get()), grain.get(), custom, /* declared= */ true));
  }
}
