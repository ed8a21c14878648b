package dev.cairn.rewrite;

import dev.cairn.answer.Answer;
import dev.cairn.answer.TableChoice;
import dev.cairn.catalog.Catalog;
import dev.cairn.catalyst.Plans;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.freshness.SourcesWithPendingWork;
import dev.cairn.graph.Graph;
import dev.cairn.model.TableName;
import dev.cairn.platform.Failures;
import dev.cairn.source.sql.ParsedSql;
import dev.cairn.text.DayTemplate;
import dev.cairn.text.Spelling;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Runs a query over the warehouse's tables and the project's views. */
public final class PlainSql {
  private final Graph graph;
  private final SourcesWithPendingWork current;
  private final SqlCandidates candidates;

  public PlainSql(Graph graph, SourcesWithPendingWork current, SqlCandidates candidates) {
    this.graph = graph;
    this.current = current;
    this.candidates = candidates;
  }

  /**
   * Reads stored tables wherever that gives the same. Over Spark Connect it is {@link #asWritten}.
   */
  public Answer answer(String sql) {
    ParsedSql query = parse(sql);
    Answer written = run(query);
    return graph.warehouse().session().capabilities().sparkInternals()
        ? rewritten(query, written)
        : written;
  }

  /**
   * Rewrites nothing, but a view or a metric table that is behind is read as a run would leave it.
   */
  public Answer asWritten(String sql) {
    return run(parse(sql));
  }

  private ParsedSql parse(String sql) {
    String statement = DayTemplate.withoutSemicolon(sql);
    return Failures.during(
        "That is not a query", () -> new ParsedSql(graph.views().expand(new ParsedSql(statement))));
  }

  private Answer run(ParsedSql query) {
    for (TableName table : query.tables()) {
      Catalog catalog = graph.warehouse().catalogOf(table);
      if (!table.table().contains("/")
          && !current.isBehind(table)
          && catalog.find(graph.locate(table)).isEmpty()) {
        throw new UserError(
            ErrorCode.UNKNOWN_NAME,
            "There is no table %s %s.%s"
                .formatted(
                    table,
                    catalog.describe(table),
                    Spelling.hint(
                        table.toString(),
                        catalog.siblings(table).stream().map(TableName::toString).toList())));
      }
    }
    Dataset<Row> rows =
        graph
            .warehouse()
            .session()
            .sql(
                query.replaceTables(
                    table -> table.table().contains("/") ? table.sql() : current.sql(table),
                    graph.warehouse()::sqlOfSource));
    return new Answer(
        rows,
        query.tables().stream()
            .map(graph::locate)
            .map(TableName::toString)
            .sorted()
            .distinct()
            .toList(),
        List.of());
  }

  private Answer rewritten(ParsedSql query, Answer written) {
    Dataset<Row> rows = written.rows();
    Set<String> read = new TreeSet<>(written.read());
    Rewriter rewriter = new Rewriter(candidates, graph.warehouse().session().spark());
    LogicalPlan plan = rewriter.rewrite(Plans.of(rows));
    Set<Path> before = addresses(Plans.of(rows));
    before.removeAll(addresses(plan));
    query.tables().stream()
        .filter(table -> !table.table().contains("/"))
        .filter(
            table ->
                graph
                    .warehouse()
                    .findSource(graph.locate(table))
                    .flatMap(Catalog.Entry::address)
                    .map(graph.warehouse().storage()::qualify)
                    .filter(before::contains)
                    .isPresent())
        .forEach(table -> read.remove(graph.locate(table).toString()));
    rewriter.choices().stream()
        .filter(TableChoice::chosen)
        .forEach(choice -> read.add(choice.table().toString()));
    return new Answer(
        Plans.rows(graph.warehouse().session().spark(), plan),
        List.copyOf(read),
        rewriter.choices());
  }

  private static Set<Path> addresses(LogicalPlan plan) {
    return Plans.all(plan, node -> false)
        .flatMap(node -> TableRecognizer.address(node).stream())
        .collect(Collectors.toCollection(HashSet::new));
  }
}
