package dev.cairn.audit;

import static dev.cairn.text.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.graph.Node;
import dev.cairn.resolve.TimeSql;
import dev.cairn.store.ChangeRecord;
import dev.cairn.text.Spelling;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Lists the stored values that later runs have changed. */
public final class Changes {
  private Changes() {}

  /**
   * Returns the columns run, at, table, dimensions, metric, old, new, reason and sources, newest
   * first. Dimensions and values are JSON.
   *
   * @param metrics all, if there are none
   * @param since a run or a time
   */
  public static Dataset<Row> of(
      Graph graph, List<Node> nodes, List<String> metrics, DaySet days, Optional<String> since) {
    Map<MaterializationNode, ChangeRecord> records = recordsOf(nodes);
    Set<String> known = new TreeSet<>();
    records.forEach(
        (target, record) -> {
          known.addAll(target.design().wide().metrics());
          record.commits().forEach(commit -> known.addAll(commit.details().after().metrics()));
        });
    for (String metric : metrics) {
      if (!known.contains(metric)) {
        throw new UserError(
            ErrorCode.UNKNOWN_NAME,
            "These tables have never had a metric '%s'.%s"
                .formatted(metric, Spelling.hint(metric, known)));
      }
    }
    Optional<Moment> moment =
        since.map(
            text ->
                Moment.parse(
                    "--since", text, /* endOfDay= */ false, graph, records.values().stream()));
    List<Dataset<Row>> parts =
        new ArrayList<>(
            List.of(
                graph
                    .warehouse()
                    .session()
                    .spark()
                    .createDataFrame(List.<Row>of(), ChangeRecord.COLUMNS)));
    records.forEach(
        (target, record) ->
            parts.add(
                record
                    .rows()
                    .where(
                        "metric IS NOT NULL AND entry > "
                            + moment.map(after -> after.entryIn(record.commits())).orElse(0L))
                    .where(
                        "`at` >= timestamp_millis(%dL)"
                            .formatted(
                                target
                                    .options()
                                    .changesKeptFrom(
                                        target.nodeStorage().warehouse().today(),
                                        target.design().zone())
                                    .toEpochMilli()))
                    .where("NOT " + ChangeRecord.rowsOf(record.failed(record::positionOf)))
                    .where(within(record, days))));
    Dataset<Row> all = GroupBy.stack(parts);
    return (metrics.isEmpty() ? all : all.where(functions.col("metric").isin(metrics.toArray())))
        .orderBy(
            functions.desc("at"),
            functions.col("table"),
            functions.col("day"),
            functions.col("dimensions"),
            functions.col("metric"))
        .select("run", "at", "table", "dimensions", "metric", "old", "new", "reason", "sources");
  }

  static Map<MaterializationNode, ChangeRecord> recordsOf(List<? extends Node> nodes) {
    Map<MaterializationNode, ChangeRecord> records = new LinkedHashMap<>();
    for (Node node : nodes) {
      if (node instanceof MaterializationNode target) {
        records.put(target, new ChangeRecord(node.nodeStorage()));
      }
    }
    return records;
  }

  /** A week or a month counts if it has one of the days. A total has none. */
  private static String within(ChangeRecord record, DaySet days) {
    if (days.equals(DaySet.ALL)) {
      return "TRUE";
    }
    return Stream.concat(
            Stream.of("FALSE"),
            record.commits().stream()
                .flatMap(
                    commit ->
                        commit.details().after().times().stream()
                            .limit(1)
                            .map(
                                time ->
                                    "(`table` = %s AND %s)"
                                        .formatted(
                                            literal(commit.table()),
                                            TimeSql.within("day", days.widen(time.grain())))))
                .distinct())
        .collect(joining(" OR "));
  }
}
