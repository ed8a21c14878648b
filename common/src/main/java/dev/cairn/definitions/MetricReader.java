package dev.cairn.definitions;

import dev.cairn.model.Calculation;
import dev.cairn.model.Dialect;
import dev.cairn.model.GapFilling;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Measure;
import dev.cairn.model.Metric;
import dev.cairn.model.MetricInput;
import dev.cairn.model.Offset;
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
  static Optional<Metric> read(YamlValue item, Dialect dialect, Optional<LocatedText> model) {
    boolean flat =
        dialect == Dialect.DBT && !item.get("type_params").present() && item.get("type").present();
    if (!flat) {
      item.as(AllowedKeys.METRIC);
    }
    Optional<String> type = item.need("type").keyword(TYPES);
    String spelled = item.get("name").reference().map(LocatedText::text).orElse("");
    Optional<Calculation> calculation =
        type.flatMap(
            kind ->
                flat
                    ? flat(kind, item, spelled, model)
                    : nested(kind, item.need("type_params"), spelled, dialect));
    List<LocatedText> filters = filters(item.get("constraint", "filter"));
    Optional<Grain> grain = item.get("time_granularity").grain();
    return item.need("name")
        .name()
        .flatMap(
            name ->
                calculation.map(
                    how ->
                        new Metric(
                            name,
                            dialect,
                            Notes.text(item, "label", "display_name"),
                            item.get("description").text(),
                            Notes.owners(item),
                            how,
                            filters,
                            grain,
                            item.position())));
  }

  /** Reads one filter, a list of them, or the form that dbt writes to its manifest. */
  static List<LocatedText> filters(YamlValue filters) {
    return filters
        .get("where_filters")
        .or(filters)
        .each(filter -> filter.get("where_sql_template").or(filter).mention());
  }

  private static Optional<Calculation> nested(
      String type, YamlValue params, String name, Dialect dialect) {
    MetricInput.Kind ratioOf =
        dialect == Dialect.TRANSFORM ? MetricInput.Kind.MEASURE : MetricInput.Kind.METRIC;
    return switch (type) {
      case "measure_proxy", "simple" -> simple(params.as(AllowedKeys.SIMPLE_PARAMS), name);
      case "expr" ->
          derived(
              params.as(AllowedKeys.EXPR_PARAMS),
              params.need("measures"),
              MetricInput.Kind.MEASURE);
      case "ratio" -> ratio(params.as(AllowedKeys.RATIO_PARAMS), ratioOf);
      case "derived" ->
          derived(
              params.as(AllowedKeys.DERIVED_PARAMS),
              params.need("metrics"),
              MetricInput.Kind.METRIC);
      case "cumulative" -> {
        YamlValue inner =
            params
                .as(AllowedKeys.CUMULATIVE_PARAMS)
                .get("cumulative_type_params")
                .as(AllowedKeys.CUMULATIVE_TYPE_PARAMS);
        boolean ofMetric = inner.get("metric").present() && !params.get("measure").present();
        yield cumulative(
            ofMetric ? operand(inner.get("metric"), MetricInput.Kind.METRIC) : onlyMeasure(params),
            inner,
            params);
      }
      default ->
          conversion(
              params
                  .as(AllowedKeys.CONVERSION_PARAMS)
                  .need("conversion_type_params")
                  .as(AllowedKeys.CONVERSION_TYPE_PARAMS));
    };
  }

  private static Optional<Calculation> flat(
      String type, YamlValue item, String name, Optional<LocatedText> model) {
    return switch (type) {
      case "ratio" -> ratio(item.as(AllowedKeys.MODEL_RATIO_METRIC), MetricInput.Kind.METRIC);
      case "derived" ->
          derived(
              item.as(AllowedKeys.MODEL_DERIVED_METRIC),
              item.need("input_metrics"),
              MetricInput.Kind.METRIC);
      case "cumulative" ->
          cumulative(
              operand(
                  item.as(AllowedKeys.MODEL_CUMULATIVE_METRIC).need("input_metric"),
                  MetricInput.Kind.METRIC),
              item,
              item);
      case "conversion" -> conversion(item.as(AllowedKeys.MODEL_CONVERSION_METRIC));
      default -> {
        item.as(AllowedKeys.MODEL_SIMPLE_METRIC);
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

  private static Optional<Calculation> simple(YamlValue params, String name) {
    YamlValue inline = params.get("metric_aggregation_params").as(AllowedKeys.METRIC_AGGREGATION);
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
                    new MetricInput(
                        of.kind(),
                        of.name(),
                        of.alias(),
                        of.filters(),
                        of.offset(),
                        of.across(),
                        of.gaps().or(gaps(params)))));
  }

  private static Optional<MetricInput> onlyMeasure(YamlValue params) {
    YamlValue measures = params.need("measure", "measures");
    if (measures.present() && measures.items().size() != 1) {
      return measures.invalid("must name exactly one measure for this type of metric");
    }
    return measures.each(measure -> operand(measure, MetricInput.Kind.MEASURE)).stream()
        .findFirst();
  }

  private static Optional<Calculation> ratio(YamlValue params, MetricInput.Kind kind) {
    Optional<MetricInput> numerator = combined(params.need("numerator"), kind);
    Optional<MetricInput> denominator = combined(params.need("denominator"), kind);
    return numerator.flatMap(top -> denominator.map(bottom -> new Calculation.Ratio(top, bottom)));
  }

  private static Optional<Calculation> derived(
      YamlValue params, YamlValue inputs, MetricInput.Kind kind) {
    List<MetricInput> operands = inputs.each(input -> combined(input, kind));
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
      Optional<MetricInput> measure, YamlValue inner, YamlValue outer) {
    Optional<Span> window = inner.get("window").or(outer.get("window")).positiveSpan();
    Optional<LocatedText> toDate =
        inner.get("grain_to_date").or(outer.get("grain_to_date")).reference();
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

  private static Optional<Calculation> conversion(YamlValue params) {
    Optional<MetricInput> base = event(params.need("base_measure", "base_metric"));
    Optional<MetricInput> conversion =
        event(params.need("conversion_measure", "conversion_metric"));
    Optional<LocatedText> entity = params.need("entity").reference();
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

  private static Optional<MetricInput> event(YamlValue input) {
    return operand(
        input,
        input.key().endsWith("_measure") ? MetricInput.Kind.MEASURE : MetricInput.Kind.METRIC);
  }

  private static Optional<Calculation.Property> property(YamlValue item) {
    Optional<LocatedText> base =
        item.as(AllowedKeys.CONSTANT_PROPERTY).need("base_property").reference();
    Optional<LocatedText> conversion = item.need("conversion_property").reference();
    return base.flatMap(left -> conversion.map(right -> new Calculation.Property(left, right)));
  }

  private static Optional<MetricInput> operand(YamlValue input, MetricInput.Kind kind) {
    if (input.get("across").present()) {
      input.get("across").report("'across' belongs on an input of a ratio or a derived metric.");
    }
    return combined(input, kind);
  }

  /** Reads one of several inputs that a metric combines. */
  private static Optional<MetricInput> combined(YamlValue input, MetricInput.Kind kind) {
    if (!input.isMapping()) {
      return input.reference().map(name -> MetricInput.plain(kind, name));
    }
    input.as(
        kind == MetricInput.Kind.MEASURE ? AllowedKeys.MEASURE_INPUT : AllowedKeys.METRIC_INPUT);
    Optional<String> alias = input.get("alias").reference().map(LocatedText::text);
    List<LocatedText> filters = filters(input.get("constraint", "filter"));
    YamlValue shift = input.get("offset_window", "offset_to_grain");
    Optional<Offset> offset =
        shift.key().equals("offset_window")
            ? shift.offset()
            : shift.reference().map(Offset.ToGrain::new);
    return input
        .need("name")
        .reference()
        .map(
            name ->
                new MetricInput(
                    kind,
                    name,
                    alias.orElse(name.text()),
                    filters,
                    offset,
                    input.get("across").each(YamlValue::reference),
                    gaps(input)));
  }

  private static GapFilling gaps(YamlValue item) {
    return new GapFilling(
        item.get("join_to_timespine").flag(), item.get("fill_nulls_with").number());
  }
}
