package dev.cairn.definitions;

import static dev.cairn.text.Sql.quote;

import dev.cairn.model.Aggregation;
import dev.cairn.model.Measure;
import dev.cairn.model.Mention;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Reads a measure, which dbt's newer spec writes as a simple metric. */
final class MeasureReader {
  private MeasureReader() {}

  /** Reads the aggregation keys of {@code item}. A sum stands in for an unknown aggregation. */
  static Measure read(Yaml item, String name, Yaml expr) {
    return new Measure(
        name,
        expr.text().orElse(quote(name)),
        item.need("agg")
            .keyword(
                "sum",
                "count",
                "sum_boolean",
                "boolean",
                "min",
                "max",
                "average",
                "count_distinct",
                "median",
                "percentile")
            .map(agg -> aggregation(agg, item))
            .orElse(Aggregation.Simple.SUM),
        item.get("agg_time_dimension").reference().map(Mention::text),
        nonAdditive(item.get("non_additive_dimension").as(Shape.NON_ADDITIVE)),
        item.position());
  }

  private static Aggregation aggregation(String agg, Yaml item) {
    Yaml params = item.get("agg_params").as(Shape.AGG_PARAMS);
    boolean discrete =
        params.get("use_discrete_percentile").flag()
            || item.get("percentile_type")
                .keyword("discrete", "continuous")
                .equals(Optional.of("discrete"));
    boolean approximate = params.get("use_approximate_percentile").flag();
    return switch (agg) {
      case "boolean" -> Aggregation.Simple.SUM_BOOLEAN;
      case "median" -> new Aggregation.Percentile(0.5, discrete, approximate);
      case "percentile" ->
          new Aggregation.Percentile(
              fraction(params.get("percentile"), item.get("percentile")), discrete, approximate);
      default -> Aggregation.Simple.valueOf(agg.toUpperCase(Locale.ROOT));
    };
  }

  /** dbt's newer spec has the key on the metric itself, where it may also be written as 95. */
  private static double fraction(Yaml inParams, Yaml onMetric) {
    Yaml percentile = inParams.or(onMetric);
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

  private static Optional<Measure.NonAdditive> nonAdditive(Yaml item) {
    boolean latest =
        item.get("window_choice", "window_agg").keyword("min", "max").equals(Optional.of("max"));
    List<String> entities =
        item.get("window_groupings", "group_by")
            .each(entity -> entity.reference().map(Mention::text));
    return item.need("name")
        .reference()
        .map(name -> new Measure.NonAdditive(name.text(), latest, entities));
  }
}
