package dev.cairn.resolve;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.cairn.aggregate.Aggregation;
import dev.cairn.aggregate.Count;
import dev.cairn.aggregate.StateKind;
import dev.cairn.aggregate.SumBoolean;
import dev.cairn.model.Calculation;
import dev.cairn.model.GapFilling;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Measure;
import dev.cairn.model.Metric;
import dev.cairn.model.MetricInput;
import dev.cairn.model.Offset;
import dev.cairn.model.Project;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Says in a line how a metric is worked out. It takes only metrics that resolve. */
public final class MetricFormulas {
  private final Map<String, Metric> metrics = new HashMap<>();
  private final Map<String, Measure> measures = new HashMap<>();

  public MetricFormulas(Project project) {
    project.metrics().forEach(metric -> metrics.put(metric.name(), metric));
    project
        .models()
        .forEach(
            model -> model.measures().forEach(measure -> measures.put(measure.name(), measure)));
  }

  public String of(Metric metric) {
    return (of(metric.calculation()) + filtered(metric.filters())).replaceAll("\\s+", " ");
  }

  private String of(Calculation calculation) {
    if (calculation instanceof Calculation.Inline inline) {
      return of(inline.measure());
    }
    if (calculation instanceof Calculation.Ratio ratio) {
      return operand(ratio.numerator()) + " / " + operand(ratio.denominator());
    }
    if (calculation instanceof Calculation.Derived derived) {
      List<String> named =
          derived.operands().stream()
              .filter(input -> !of(input).equals(input.alias()))
              .map(input -> input.alias() + " = " + of(input))
              .toList();
      return derived.expr().text() + (named.isEmpty() ? "" : ", with " + String.join("; ", named));
    }
    if (calculation instanceof Calculation.Cumulative cumulative) {
      return of(cumulative.measure())
          + cumulative
              .window()
              .map(span -> " over the last " + span)
              .or(() -> cumulative.toDate().map(grain -> ", " + grain.text() + " to date"))
              .orElse(" over all time so far");
    }
    if (calculation instanceof Calculation.Conversion conversion) {
      return "%s after %s by the same %s%s%s"
          .formatted(
              operand(conversion.conversion()),
              operand(conversion.base()),
              conversion.entity().text(),
              conversion.window().map(span -> " within " + span).orElse(""),
              conversion.rate() ? ", as a share of the latter" : "");
    }
    return of(calculation.operands().get(0));
  }

  private String operand(MetricInput input) {
    return input.filters().isEmpty() && input.offset().isEmpty() && input.across().isEmpty()
        ? of(input)
        : "(" + of(input) + ")";
  }

  private String of(MetricInput input) {
    return (input.kind() == MetricInput.Kind.MEASURE ? of(measure(input)) : input.name().text())
        + filtered(input.filters())
        + input.offset().map(MetricFormulas::of).orElse("")
        + (input.across().isEmpty()
            ? ""
            : input.across().stream()
                .map(LocatedText::text)
                .collect(joining(", ", " across ", "")));
  }

  private static String of(Offset offset) {
    if (offset instanceof Offset.ToGrain start) {
      return ", at the start of the " + start.grain().text();
    }
    return offset instanceof Offset.Custom custom
        ? ", %d %s earlier".formatted(custom.count(), custom.grain())
        : ", %s earlier".formatted(((Offset.By) offset).length());
  }

  private static String of(Measure measure) {
    String expr = measure.expr().replaceAll("^`(\\w+)`$", "$1");
    Aggregation aggregation = measure.aggregation();
    String sql =
        aggregation instanceof Count
            ? "count(" + expr + ")"
            : aggregation instanceof SumBoolean ? "count_if(" + expr + ")" : aggregation.sql(expr);
    return sql
        + measure
            .nonAdditive()
            .map(
                rule ->
                    " at the %s %s".formatted(rule.latest() ? "last" : "first", rule.dimension()))
            .orElse("");
  }

  private static String filtered(List<LocatedText> filters) {
    return filters.isEmpty()
        ? ""
        : filters.stream().map(LocatedText::text).collect(joining(" and ", " where ", ""));
  }

  /** Returns whether its values in any groups add up to that of the whole. */
  public boolean isAdditive(Metric metric) {
    if (metric.calculation() instanceof Calculation.Inline inline) {
      return isAdditive(inline.measure(), inline.gaps());
    }
    if (metric.calculation() instanceof Calculation.Derived derived) {
      // Without a row for one input, a group has no sum, and its other input is lost to the total.
      return derived.operands().size() == 1
          && derived.expr().text().equalsIgnoreCase(derived.operands().get(0).alias())
          && isAdditive(derived.operands().get(0));
    }
    return metric.calculation() instanceof Calculation.Simple simple
        && isAdditive(simple.measure());
  }

  private boolean isAdditive(MetricInput input) {
    return input.offset().isEmpty()
        && input.across().isEmpty()
        && (input.kind() == MetricInput.Kind.MEASURE
            ? isAdditive(measure(input), input.gaps())
            : isAdditive(metric(input)));
  }

  private static boolean isAdditive(Measure measure, GapFilling gaps) {
    return measure.nonAdditive().isEmpty()
        && gaps.fill().filter(fill -> fill.signum() != 0).isEmpty()
        && measure.aggregation().states().equals(List.of(StateKind.SUM));
  }

  /** Returns a metric and all those that it is built on. */
  public Stream<Metric> withInputs(Metric metric) {
    return Stream.concat(
        Stream.of(metric),
        metric.calculation().operands().stream()
            .filter(input -> input.kind() == MetricInput.Kind.METRIC)
            .flatMap(input -> withInputs(metric(input))));
  }

  private Measure measure(MetricInput input) {
    return requireNonNull(measures.get(input.name().text()));
  }

  private Metric metric(MetricInput input) {
    return requireNonNull(metrics.get(input.name().text()));
  }
}
