package dev.cairn.rewrite;

import dev.cairn.catalyst.Plans;
import dev.cairn.error.UserError;
import dev.cairn.graph.Graph;
import dev.cairn.lake.Catalog;
import dev.cairn.lake.Engine;
import dev.cairn.lake.Failures;
import dev.cairn.model.TableName;
import dev.cairn.run.Current;
import dev.cairn.serve.Answer;
import dev.cairn.serve.Choice;
import dev.cairn.source.ParsedSql;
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
  private PlainSql() {}

  /**
   * A view or a metric table that is behind is read as a run would leave it. Without {@code
   * stored}, and over Spark Connect, nothing else of the query is rewritten.
   */
  public static Answer answer(Engine engine, Graph graph, String sql, boolean stored) {
    String statement = DayTemplate.withoutSemicolon(sql);
    ParsedSql query =
        Failures.during(
            "That is not a query",
            () -> new ParsedSql(graph.views().expand(new ParsedSql(statement))));
    Catalog catalog = engine.catalog();
    Current current = new Current(engine, graph);
    for (TableName table : query.tables()) {
      if (!table.table().contains("/")
          && !current.isBehind(table)
          && catalog.find(table).isEmpty()) {
        throw UserError.invalid(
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
        engine
            .spark()
            .sql(
                query.replaceTables(
                    table -> table.table().contains("/") ? table.sql() : current.sql(table),
                    catalog::sql));
    Set<String> read =
        query.tables().stream()
            .map(TableName::toString)
            .collect(Collectors.toCollection(TreeSet::new));
    if (!stored || engine.remote()) {
      return new Answer(rows, List.copyOf(read), List.of());
    }
    Rewriter rewriter = new Rewriter(engine, graph, engine.spark());
    LogicalPlan plan = rewriter.rewrite(Plans.of(rows));
    Set<Path> before = folders(Plans.of(rows));
    before.removeAll(folders(plan));
    query.tables().stream()
        .filter(table -> !table.table().contains("/"))
        .filter(
            table ->
                catalog
                    .find(table)
                    .flatMap(Catalog.Entry::location)
                    .map(engine.storage()::qualify)
                    .filter(before::contains)
                    .isPresent())
        .forEach(table -> read.remove(table.toString()));
    rewriter.choices().stream()
        .filter(Choice::chosen)
        .forEach(choice -> read.add(choice.table().toString()));
    return new Answer(Plans.rows(engine.spark(), plan), List.copyOf(read), rewriter.choices());
  }

  private static Set<Path> folders(LogicalPlan plan) {
    return Plans.all(plan, node -> false)
        .flatMap(node -> Tables.folder(node).stream())
        .collect(Collectors.toCollection(HashSet::new));
  }
}
