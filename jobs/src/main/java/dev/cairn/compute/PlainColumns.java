package dev.cairn.compute;

import static dev.cairn.text.Sql.literal;
import static java.util.Objects.requireNonNull;

import dev.cairn.plan.ComputeStep;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TableParts;
import dev.cairn.resolve.QueryPart;
import dev.cairn.resolve.SharedRows;
import dev.cairn.source.Sources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** The columns without a formula of one batch, as SQL over their parts and the sources. */
final class PlainColumns {
  private final BatchComputation.Resources tools;
  private final Map<QueryPart, String> views = new HashMap<>();
  private final SharedRows shared = new SharedRows();

  PlainColumns(BatchComputation.Resources tools) {
    this.tools = tools;
  }

  /** Takes the rows of a part. */
  void add(TableParts.PartStep part, Dataset<Row> rows) {
    ComputeStep step = part.step();
    views.put(
        part.part().query(),
        tools
            .session()
            .view(
                step.table().time().isPresent()
                    ? rows
                    : rows.withColumn(QueryPart.DAY, functions.expr(literal(step.days().last())))));
  }

  /** Returns the query of each step that has such columns. */
  List<Optional<String>> sql(List<ComputeStep> steps) {
    steps.forEach(this::sql);
    shared.keep(
        tools.sources().scans(),
        sql ->
            tools
                .session()
                .view(CountedRows.of(tools.batchCache(), tools.session().sql(sql)).rows()));
    return steps.stream().map(this::sql).toList();
  }

  private Optional<String> sql(ComputeStep step) {
    Set<String> names =
        step.plainColumns().stream().map(TableDesign.Column::name).collect(Collectors.toSet());
    if (names.isEmpty()) {
      return Optional.empty();
    }
    Sources sources = tools.sources();
    return step.decomposition()
        .map(
            known ->
                known.sql(
                    names,
                    step.days(),
                    sources.scans(),
                    part -> requireNonNull(views.get(part)),
                    aggregate -> sources.typeOf(aggregate.facts().source(), aggregate.sql()).sql(),
                    shared))
        .or(() -> Optional.of(step.table().query().only(names).sql(step.days(), sources)));
  }
}
