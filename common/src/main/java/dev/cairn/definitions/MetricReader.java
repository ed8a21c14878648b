package dev.cairn.definitions;

import dev.cairn.model.Calculation;
import dev.cairn.model.Dialect;
import dev.cairn.model.Gaps;
import dev.cairn.model.Measure;
import dev.cairn.model.Mention;
import dev.cairn.model.Metric;
import dev.cairn.model.Offset;
import dev.cairn.model.Operand;
import dev.cairn.time.Grain;
import dev.cairn.time.Span;
import java.util.List;
import java.util.Optional;

/** Reads metrics: Transform's, dbt's with {@code type_params}, and those of dbt's newer spec. */
final class MetricReader {
  private static final String[] TYPES = {
    "measure_proxy", "simple", "expr", "ratio", "derived", "cumulative", "conversion"
  };

  private MetricReader() {}

  /**
   * Reads one metric.
   *
   * @param model the semantic model that it is nested in
   */
  static Optional<Metric> read(Yaml item, Dialect dialect, Optional<Mention> model) {
    boolean flat =
        dialect == Dialect.DBT && !item.get("type_params").present() && item.get("type").present();
    if (!flat) {
      item.as(Shape.METRIC);
    }
    Optional<String> type = item.need("type").keyword(TYPES);
    String spelled = item.get("name").reference().map(Mention::text).orElse("");
    Optional<Calculation> calculation =
        type.flatMap(
            kind ->
                flat
                    ? flat(kind, item, spelled, model)
                    : nested(kind, item.need("type_params"), spelled, dialect));
    List<Mention> filters = filters(item.get("constraint", "filter"));
    Optional<Grain> grain = item.get("time_granularity").keyword(Grain.class);
    return item.need("name")
        .name()
        .flatMap(
            name ->
                calculation.map(
                    how ->
                        new Metric(
                            name,
                            dialect,
                            item.get("description").text(),
                            how,
                            filters,
                            grain,
                            item.position())));
  }

  /** Reads one filter, a list of them, or the form that dbt writes to its manifest. */
  static List<Mention> filters(Yaml filters) {
    return filters
        .get("where_filters")
        .or(filters)
        .each(filter -> filter.get("where_sql_template").or(filter).mention());
  }

  private static Optional<Calculation> nested(
      String type, Yaml params, String name, Dialect dialect) {
    Operand.Kind ratioOf =
        dialect == Dialect.TRANSFORM ? Operand.Kind.MEASURE : Operand.Kind.METRIC;
    return switch (type) {
      case "measure_proxy", "simple" -> simple(params.as(Shape.SIMPLE_PARAMS), name);
      case "expr" ->
          derived(params.as(Shape.EXPR_PARAMS), params.need("measures"), Operand.Kind.MEASURE);
      case "ratio" -> ratio(params.as(Shape.RATIO_PARAMS), ratioOf);
      case "derived" ->
          derived(params.as(Shape.DERIVED_PARAMS), params.need("metrics"), Operand.Kind.METRIC);
      case "cumulative" -> {
        Yaml inner =
            params
                .as(Shape.CUMULATIVE_PARAMS)
                .get("cumulative_type_params")
                .as(Shape.CUMULATIVE_TYPE_PARAMS);
        boolean ofMetric = inner.get("metric").present() && !params.get("measure").present();
        yield cumulative(
            ofMetric ? operand(inner.get("metric"), Operand.Kind.METRIC) : onlyMeasure(params),
            inner,
            params);
      }
      default ->
          conversion(
              params
                  .as(Shape.CONVERSION_PARAMS)
                  .need("conversion_type_params")
                  .as(Shape.CONVERSION_TYPE_PARAMS));
    };
  }

  private static Optional<Calculation> flat(
      String type, Yaml item, String name, Optional<Mention> model) {
    return switch (type) {
      case "ratio" -> ratio(item.as(Shape.MODEL_RATIO_METRIC), Operand.Kind.METRIC);
      case "derived" ->
          derived(
              item.as(Shape.MODEL_DERIVED_METRIC), item.need("input_metrics"), Operand.Kind.METRIC);
      case "cumulative" ->
          cumulative(
              operand(
                  item.as(Shape.MODEL_CUMULATIVE_METRIC).need("input_metric"), Operand.Kind.METRIC),
              item,
              item);
      case "conversion" -> conversion(item.as(Shape.MODEL_CONVERSION_METRIC));
      default -> {
        item.as(Shape.MODEL_SIMPLE_METRIC);
        if (model.isEmpty()) {
          item.report(
              "A simple metric needs 'type_params', or a place under the 'metrics' of a model.");
        }
        yield model.map(
            in ->
                new Calculation.Inline(
                    in, MeasureReader.read(item, name, item.get("expr")), gaps(item)));
      }
    };
  }

  private static Optional<Calculation> simple(Yaml params, String name) {
    Yaml inline = params.get("metric_aggregation_params").as(Shape.METRIC_AGGREGATION);
    if (inline.present() && !params.get("measure").present()) {
      Measure measure = MeasureReader.read(inline, name, params.get("expr").or(inline.get("expr")));
      return inline
          .need("semantic_model")
          .reference()
          .map(model -> new Calculation.Inline(model, measure, gaps(params)));
    }
    return onlyMeasure(params)
        .map(
            of ->
                new Calculation.Simple(
                    new Operand(
                        of.kind(),
                        of.name(),
                        of.alias(),
                        of.filters(),
                        of.offset(),
                        of.gaps().or(gaps(params)))));
  }

  private static Optional<Operand> onlyMeasure(Yaml params) {
    Yaml measures = params.need("measure", "measures");
    if (measures.present() && measures.items().size() != 1) {
      return measures.invalid("must name exactly one measure for this type of metric");
    }
    return measures.each(measure -> operand(measure, Operand.Kind.MEASURE)).stream().findFirst();
  }

  private static Optional<Calculation> ratio(Yaml params, Operand.Kind kind) {
    Optional<Operand> numerator = operand(params.need("numerator"), kind);
    Optional<Operand> denominator = operand(params.need("denominator"), kind);
    return numerator.flatMap(top -> denominator.map(bottom -> new Calculation.Ratio(top, bottom)));
  }

  private static Optional<Calculation> derived(Yaml params, Yaml inputs, Operand.Kind kind) {
    List<Operand> operands = inputs.each(input -> operand(input, kind));
    if (inputs.present() && inputs.items().isEmpty()) {
      return inputs.invalid("must name at least one input");
    }
    return params
        .need("expr")
        .mention()
        .filter(expr -> !operands.isEmpty())
        .map(expr -> new Calculation.Derived(expr, operands));
  }

  private static Optional<Calculation> cumulative(
      Optional<Operand> measure, Yaml inner, Yaml outer) {
    Optional<Span> window = inner.get("window").or(outer.get("window")).positiveSpan();
    Optional<Grain> toDate =
        inner.get("grain_to_date").or(outer.get("grain_to_date")).keyword(Grain.class);
    if (window.isPresent() && toDate.isPresent()) {
      outer.report("Give either 'window' or 'grain_to_date', not both.");
    }
    Calculation.PeriodAgg periodAgg =
        inner
            .get("period_agg")
            .keyword(Calculation.PeriodAgg.class)
            .orElse(Calculation.PeriodAgg.FIRST);
    return measure.map(of -> new Calculation.Cumulative(of, window, toDate, periodAgg));
  }

  private static Optional<Calculation> conversion(Yaml params) {
    Optional<Operand> base = event(params.need("base_measure", "base_metric"));
    Optional<Operand> conversion = event(params.need("conversion_measure", "conversion_metric"));
    Optional<Mention> entity = params.need("entity").reference();
    Optional<Span> window = params.get("window").positiveSpan();
    boolean rate =
        params
            .get("calculation")
            .keyword("conversion_rate", "conversions", "conversion")
            .map("conversion_rate"::equals)
            .orElse(true);
    List<Calculation.Property> constants =
        params.get("constant_properties").each(MetricReader::property);
    if (base.isEmpty() || conversion.isEmpty() || entity.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new Calculation.Conversion(
            base.get(), conversion.get(), entity.get(), window, rate, constants));
  }

  private static Optional<Operand> event(Yaml input) {
    return operand(
        input, input.key().endsWith("_measure") ? Operand.Kind.MEASURE : Operand.Kind.METRIC);
  }

  private static Optional<Calculation.Property> property(Yaml item) {
    Optional<Mention> base = item.as(Shape.CONSTANT_PROPERTY).need("base_property").reference();
    Optional<Mention> conversion = item.need("conversion_property").reference();
    return base.flatMap(left -> conversion.map(right -> new Calculation.Property(left, right)));
  }

  private static Optional<Operand> operand(Yaml input, Operand.Kind kind) {
    if (!input.isMapping()) {
      return input.reference().map(name -> Operand.plain(kind, name));
    }
    input.as(kind == Operand.Kind.MEASURE ? Shape.MEASURE_INPUT : Shape.METRIC_INPUT);
    Optional<String> alias = input.get("alias").reference().map(Mention::text);
    List<Mention> filters = filters(input.get("constraint", "filter"));
    Yaml shift = input.get("offset_window", "offset_to_grain");
    Optional<Offset> offset =
        shift.key().equals("offset_window")
            ? shift.offset()
            : shift.keyword(Grain.class).map(Offset.ToGrain::new);
    return input
        .need("name")
        .reference()
        .map(
            name ->
                new Operand(kind, name, alias.orElse(name.text()), filters, offset, gaps(input)));
  }

  private static Gaps gaps(Yaml item) {
    return new Gaps(item.get("join_to_timespine").flag(), item.get("fill_nulls_with").number());
  }
}
