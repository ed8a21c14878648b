package dev.cairn.audit;

import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.answer.Answer;
import dev.cairn.answer.RowOrder;
import dev.cairn.answer.TableChoice;
import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.model.LocatedText;
import dev.cairn.model.MetricQuery;
import dev.cairn.resolve.Having;
import dev.cairn.resolve.TimeRange;
import dev.cairn.store.ChangeRecord;
import dev.cairn.store.RecordedCommit;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Answers a query from the tables as they were at some moment. It reads no source. */
public final class AsOf {
  private final Graph graph;
  private final Moment moment;
  private final List<EarlierTable> tables = new ArrayList<>();
  private final List<String> unrecorded = new ArrayList<>();

  /** {@code when} is a run or a time. */
  public AsOf(Graph graph, String when) {
    this.graph = graph;
    Map<MaterializationNode, ChangeRecord> records =
        Changes.recordsOf(
            graph.materializations().stream()
                .filter(target -> target.zone().equals(graph.warehouse().zone()))
                .toList());
    this.moment =
        Moment.parse("--as-of", when, /* endOfDay= */ true, graph, records.values().stream());
    records.forEach(this::recall);
  }

  /**
   * Each metric comes from the table that had most of the days, and one that closes days comes
   * first.
   */
  public Answer answer(MetricQuery query, TimeRange range) {
    Having having = Having.of(query);
    EarlierQuestion question = EarlierQuestion.of(graph, having.input(query), range);
    List<EarlierTable> fitting =
        tables.stream()
            .filter(
                table ->
                    question.columnsIn(table.contents()).isPresent()
                        && (!table.contents().times().isEmpty()
                            || question.days().equals(DaySet.ALL)))
            .sorted(
                Comparator.comparing(
                        (EarlierTable table) ->
                            !table.target().options().closing().overlaps(question.days()))
                    .thenComparingLong(
                        table -> -table.contents().held().intersect(question.days()).size())
                    .thenComparing(
                        table -> !table.contents().metrics().containsAll(question.metrics())))
            .toList();
    Map<EarlierTable, List<String>> chosen = new LinkedHashMap<>();
    for (String metric : question.metrics()) {
      EarlierTable table =
          fitting.stream()
              .filter(one -> one.contents().metrics().contains(metric))
              .findFirst()
              .orElseThrow(() -> noTable(question, metric));
      chosen.computeIfAbsent(table, unused -> new ArrayList<>()).add(metric);
    }
    Dataset<Row> rows =
        GroupBy.align(
            chosen.entrySet().stream()
                .map(part -> rows(question, part.getKey(), part.getValue()))
                .toList(),
            question.dimensions());
    for (LocatedText filter : query.where()) {
      rows = rows.where(Sql.enclose(question.filter(filter)));
    }
    Dataset<Row> groups =
        rows.selectExpr(
            Stream.concat(question.dimensions().stream(), question.metrics().stream())
                .map(Sql::quote)
                .toArray(String[]::new));
    return new Answer(
        RowOrder.finish(groups, having, question.order(), query.limit()),
        chosen.keySet().stream().map(table -> table.name().toString()).sorted().toList(),
        chosen.keySet().stream()
            .map(
                table ->
                    new TableChoice(
                        table.name(), /* chosen= */ true, "it had these dimensions at " + moment))
            .toList());
  }

  private void recall(MaterializationNode target, ChangeRecord record) {
    Set<RecordedCommit> failed = Set.copyOf(record.failed(record::positionOf));
    List<RecordedCommit> commits =
        record.commits().stream().filter(commit -> !failed.contains(commit)).toList();
    long entry = moment.entryIn(record.commits());
    if (moment
        .at()
        .isBefore(
            target.options().changesKeptFrom(graph.warehouse().today(), target.design().zone()))) {
      unrecorded.add(
          "'%s' keeps its changes for %s."
              .formatted(target.name(), target.options().keepChanges()));
    } else if (entry == 0) {
      unrecorded.add(
          commits.isEmpty()
              ? "'%s' has no record yet, which begins with its next run that has work."
                  .formatted(target.name())
              : "The record of '%s' begins with run %s, at %s."
                  .formatted(target.name(), commits.get(0).run(), commits.get(0).at()));
    } else {
      for (List<RecordedCommit> own :
          commits.stream()
              .collect(
                  Collectors.groupingBy(RecordedCommit::table, TreeMap::new, Collectors.toList()))
              .values()) {
        int count = (int) own.stream().filter(commit -> commit.entry() <= entry).count();
        if (count > 0 && own.get(count - 1).details().next() != RecordedCommit.ABSENT) {
          tables.add(
              new EarlierTable(
                  graph.warehouse().session(),
                  target,
                  record,
                  own.get(count - 1),
                  own.subList(count, own.size())));
        }
      }
    }
  }

  /** A row in which these metrics are all NULL may only have been there for the table's others. */
  private Dataset<Row> rows(EarlierQuestion question, EarlierTable table, List<String> metrics) {
    RecordedCommit.Contents contents = table.contents();
    DaySet days =
        contents.times().isEmpty() ? DaySet.ALL : question.days().intersect(contents.held());
    DaySet unknown =
        table
            .unknown(graph.warehouse())
            .plus(
                contents.times().isEmpty()
                    ? DaySet.NONE
                    : table
                        .target()
                        .options()
                        .pastTtl(graph.warehouse().today())
                        .complement()
                        .widen(contents.times().get(0).grain())
                        .complement())
            .intersect(days);
    if (!unknown.isEmpty()) {
      throw new UserError(
          ErrorCode.NOT_RECORDED,
          "What %s held at %s is no longer known%s. Such rows have passed their ttl, were lost, or were written by something that keeps no record."
              .formatted(table.name(), moment, unknown.hasUntimed() ? "" : " for " + unknown));
    }
    Stream<String> dimensions =
        question.columnsIn(contents).orElseThrow().entrySet().stream()
            .map(column -> quote(column.getValue()) + " AS " + quote(column.getKey()));
    boolean ownRows = metrics.containsAll(contents.metrics()) || question.dimensions().isEmpty();
    return table
        .rows(days)
        .where(ownRows ? "TRUE" : Sql.anyNotNull(metrics.stream().map(Sql::quote).toList()))
        .selectExpr(
            Stream.concat(dimensions, metrics.stream().map(Sql::quote)).toArray(String[]::new));
  }

  private UserError noTable(EarlierQuestion question, String metric) {
    List<String> others =
        tables.stream()
            .filter(table -> table.contents().metrics().contains(metric))
            .map(
                table ->
                    "%s had it by %s.".formatted(table.name(), by(table.contents().dimensions())))
            .toList();
    return new UserError(
        ErrorCode.NOT_RECORDED,
        Stream.of(
                Stream.of(
                    "At %s no table is known to have had %s by %s%s."
                        .formatted(
                            moment,
                            metric,
                            by(question.dimensions()),
                            question.times().isEmpty() && !question.days().equals(DaySet.ALL)
                                ? ", for a range"
                                : "")),
                others.stream(),
                others.isEmpty() ? unrecorded.stream() : Stream.<String>empty())
            .flatMap(lines -> lines)
            .collect(joining("\n")));
  }

  private static String by(List<String> dimensions) {
    return dimensions.isEmpty() ? "nothing" : String.join(", ", dimensions);
  }
}
