package dev.cairn.report;

import static java.util.Objects.requireNonNull;

import dev.cairn.answer.QueryAnswerer;
import dev.cairn.config.Settings;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.graph.Graph;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Materialization;
import dev.cairn.model.Metric;
import dev.cairn.model.MetricQuery;
import dev.cairn.model.Position;
import dev.cairn.model.Project;
import dev.cairn.plan.DayStatuses;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.TrackedInput;
import dev.cairn.resolve.AdHocQuery;
import dev.cairn.resolve.Resolver;
import dev.cairn.resolve.TimeRange;
import dev.cairn.text.NumberFormats;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.Row;

/**
 * Asks for a materialization's metrics by time alone, since a table's rows do not add up to them.
 */
final class Charts {
  private final Settings settings;
  private final int days;
  private final Resolver resolver;
  private final QueryAnswerer answers;
  private final Map<String, Materialization> written;
  private final Map<String, Metric> metrics;

  Charts(Graph graph, QueryAnswerer answers, int days) {
    Project project = graph.project();
    this.days = days;
    this.resolver = graph.resolver();
    this.answers = answers;
    this.settings = graph.warehouse().settings();
    this.written =
        project.materializations().stream()
            .collect(Collectors.toMap(Materialization::name, table -> table));
    this.metrics =
        project.metrics().stream().collect(Collectors.toMap(Metric::name, metric -> metric));
  }

  /** Returns a series for each metric, over the last {@code days} of those that the table holds. */
  List<Report.Series> of(MaterializationAssessment assessment, DayStatuses calendar) {
    // The sources no longer give the numbers of a frozen day.
    DaySet held = calendar.held().minus(calendar.frozen().hull());
    MaterializationDesign design = assessment.node().design();
    MetricQuery query = requireNonNull(written.get(design.name())).query();
    if (held.isEmpty() || query.metrics().isEmpty()) {
      return List.of();
    }
    DaySet shown = held.intersect(DaySet.from(held.last().minusDays(days - 1L)));
    long bytes =
        assessment.bytes(
            design.trackedInputs().stream()
                .map(TrackedInput::facts)
                .distinct()
                .collect(Collectors.toMap(facts -> facts, facts -> shown)));
    if (bytes > settings.maxScan()) {
      throw new UserError(
          ErrorCode.SCAN_TOO_LARGE,
          "The charts were left out, since they could read about %s, which is more than cairn.max-scan. Ask for fewer --days."
              .formatted(NumberFormats.bytes(bytes)));
    }
    String grain = design.wide().grain().label();
    LocatedText time = new LocatedText("metric_time__" + grain, Position.NOWHERE);
    AdHocQuery question =
        resolver.question(
            new MetricQuery(
                query.metrics(), List.of(time), query.where(), List.of(), Optional.empty()),
            new TimeRange(
                Optional.of(shown.first().atStartOfDay()),
                Optional.of(shown.last().atStartOfDay())));
    List<Row> rows =
        answers.in(assessment.node().zone()).answer(question).rows().collectAsList().stream()
            .filter(row -> !row.isNullAt(0))
            .sorted(Comparator.comparing(row -> row.getLocalDate(0)))
            .toList();
    return design.wide().columns().stream()
        .map(column -> requireNonNull(metrics.get(column.name())))
        .map(
            metric ->
                new Report.Series(
                    metric.name(),
                    metric.label().orElse(metric.name()),
                    settings.secrets().redact(metric.description().orElse("").strip()),
                    grain,
                    points(rows, metric.name())))
        .toList();
  }

  private static List<Report.Point> points(List<Row> rows, String metric) {
    List<Report.Point> points = new ArrayList<>();
    for (Row row : rows) {
      if (row.get(row.fieldIndex(metric)) instanceof Number value
          && Double.isFinite(value.doubleValue())) {
        points.add(new Report.Point(row.getLocalDate(0).toString(), value.doubleValue()));
      }
    }
    return points;
  }
}
