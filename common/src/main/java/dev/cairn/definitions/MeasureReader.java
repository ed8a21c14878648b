package dev.cairn.definitions;

import static dev.cairn.text.Sql.quote;

import dev.cairn.aggregate.Aggregation;
import dev.cairn.aggregate.Average;
import dev.cairn.aggregate.Count;
import dev.cairn.aggregate.CountDistinct;
import dev.cairn.aggregate.Max;
import dev.cairn.aggregate.Min;
import dev.cairn.aggregate.Percentile;
import dev.cairn.aggregate.Sum;
import dev.cairn.aggregate.SumBoolean;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Measure;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/** Reads a measure, which dbt's newer spec writes as a simple metric. */
final class MeasureReader {
  /** For each {@code agg}, its reader of a measure and the {@code agg_params} in it. */
  private static final Map<String, BiFunction<YamlValue, YamlValue, Aggregation>> AGGREGATIONS =
      aggregations();

  private MeasureReader() {}

  /** Reads the aggregation keys of {@code item}. A sum stands in for an unknown aggregation. */
  static Measure read(YamlValue item, String name, YamlValue expr) {
    YamlValue params = item.get("agg_params").as(AllowedKeys.AGG_PARAMS);
    return new Measure(
        name,
        expr.text().orElse(quote(name)),
        item.need("agg")
            .keyword(AGGREGATIONS.keySet().toArray(String[]::new))
            .map(AGGREGATIONS::get)
            .map(reader -> reader.apply(item, params))
            .orElseGet(Sum::new),
        item.get("agg_time_dimension").reference().map(LocatedText::text),
        nonAdditive(item.get("non_additive_dimension").as(AllowedKeys.NON_ADDITIVE)),
        item.position());
  }

  private static Map<String, BiFunction<YamlValue, YamlValue, Aggregation>> aggregations() {
    Map<String, BiFunction<YamlValue, YamlValue, Aggregation>> readers = new LinkedHashMap<>();
    readers.put("sum", (item, params) -> new Sum());
    readers.put("count", (item, params) -> new Count());
    readers.put("sum_boolean", (item, params) -> new SumBoolean());
    readers.put("boolean", (item, params) -> new SumBoolean());
    readers.put("min", (item, params) -> new Min());
    readers.put("max", (item, params) -> new Max());
    readers.put("average", (item, params) -> new Average());
    readers.put("count_distinct", (item, params) -> new CountDistinct());
    readers.put("median", (item, params) -> percentile(item, params, 0.5));
    readers.put(
        "percentile",
        (item, params) ->
            percentile(item, params, fraction(params.get("percentile"), item.get("percentile"))));
    return readers;
  }

  private static Percentile percentile(YamlValue item, YamlValue params, double fraction) {
    boolean discrete =
        params.get("use_discrete_percentile").flag()
            || item.get("percentile_type")
                .keyword("discrete", "continuous")
                .equals(Optional.of("discrete"));
    return new Percentile(
        fraction,
        discrete ? Percentile.Method.DISCRETE : Percentile.Method.CONTINUOUS,
        params.get("use_approximate_percentile").flag());
  }

  /** dbt's newer spec has the key on the metric itself, where it may also be written as 95. */
  private static double fraction(YamlValue inParams, YamlValue onMetric) {
    YamlValue percentile = inParams.or(onMetric);
    double fraction =
        percentile
            .number()
            .map(
                number ->
                    !inParams.present() && number.compareTo(BigDecimal.ONE) > 0
                        ? number.movePointLeft(2)
                        : number)
            .map(BigDecimal::doubleValue)
            .orElse(0.5);
    if (!percentile.present() || fraction < 0 || fraction > 1) {
      percentile.report("A percentile needs 'percentile' between 0 and 1, such as 0.95.");
    }
    return fraction;
  }

  private static Optional<Measure.NonAdditive> nonAdditive(YamlValue item) {
    boolean latest =
        item.get("window_choice", "window_agg").keyword("min", "max").equals(Optional.of("max"));
    List<String> entities =
        item.get("window_groupings", "group_by")
            .each(entity -> entity.reference().map(LocatedText::text));
    return item.need("name")
        .reference()
        .map(name -> new Measure.NonAdditive(name.text(), latest, entities));
  }
}
