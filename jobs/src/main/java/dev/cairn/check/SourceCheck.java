package dev.cairn.check;

import static java.util.Objects.requireNonNull;

import dev.cairn.aggregate.Aggregation;
import dev.cairn.compute.StorableTypeCheck;
import dev.cairn.error.UserError;
import dev.cairn.model.Calculation;
import dev.cairn.model.Dimension;
import dev.cairn.model.Entity;
import dev.cairn.model.Measure;
import dev.cairn.model.Metric;
import dev.cairn.model.Position;
import dev.cairn.model.Project;
import dev.cairn.model.SemanticModel;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.model.TableOptions;
import dev.cairn.model.TimeSpine;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Lazy;
import dev.cairn.resolve.ResolvedMaterialization;
import dev.cairn.resolve.Resolver;
import dev.cairn.source.Sources;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Checks columns and types against the sources by having Spark analyse the SQL. Nothing is
 * computed.
 */
public final class SourceCheck {
  private final Sources sources;
  private final Set<String> problems = new LinkedHashSet<>();

  private SourceCheck(Sources sources) {
    this.sources = sources;
  }

  /** Returns what does not fit the sources, for a project in which the resolver found nothing. */
  public static List<String> problems(Sources sources, Project project, Resolver resolver) {
    SourceCheck check = new SourceCheck(sources);
    project.models().forEach(check::model);
    project.spines().forEach(check::spine);
    // A wrong column would otherwise be reported again for every metric that reads it.
    if (check.problems.isEmpty()) {
      project.metrics().stream()
          .filter(SourceCheck::addsSql)
          .forEach(metric -> check.metric(metric, resolver));
    }
    if (check.problems.isEmpty()) {
      resolver
          .materializationNames()
          .forEach(name -> check.materialization(resolver.materialization(name)));
    }
    return List.copyOf(check.problems);
  }

  private void model(SemanticModel model) {
    Source source = model.source();
    if (!passes(() -> sources.of(source))) {
      return;
    }
    for (Entity entity : model.entities()) {
      entity
          .parts()
          .forEach(
              part -> passes(() -> sources.typeOf(at(entity.position(), source), part.expr())));
    }
    for (Dimension dimension : model.dimensions()) {
      Source here = at(dimension.position(), source);
      passes(
          () ->
              dimension.grain().isPresent()
                  ? sources.timeType(here, dimension.expr())
                  : sources.typeOf(here, dimension.expr()));
    }
    for (Measure measure : model.measures()) {
      Source here = at(measure.position(), source);
      Aggregation aggregation = measure.aggregation();
      if (passes(() -> sources.typeOf(here, measure.expr()))) {
        passes(
            () ->
                sources.typeOf(
                    here, aggregation.sql(aggregation.input(Sql.enclose(measure.expr())))));
      }
    }
  }

  private void spine(TimeSpine spine) {
    if (passes(() -> sources.timeType(spine.source(), spine.column()))) {
      spine
          .customGrains()
          .values()
          .forEach(column -> passes(() -> sources.typeOf(spine.source(), column)));
    }
  }

  private void metric(Metric metric, Resolver resolver) {
    analyses(
        metric.position(),
        "metric",
        metric.name(),
        () -> sources.session().sql(resolver.overTime(metric).sql(sources)));
  }

  private void materialization(ResolvedMaterialization table) {
    Lazy<Dataset<Row>> rows =
        new Lazy<>(() -> sources.session().sql(table.wide().sql(DaySet.ALL, sources)));
    if (analyses(table.position(), "materialization", table.name(), rows)) {
      TableName name = new TableName(List.of(table.name()));
      passes(
          () -> {
            StorableTypeCheck.require(
                sources, MaterializationDesign.of(table, name, sources.session().zone()));
            return table;
          });
      for (TableOptions.Check check : table.options().checks()) {
        analyses(
            check.position(),
            "check",
            check.name(),
            () -> rows.get().where(Sql.enclose(check.expr())));
      }
    }
  }

  /** Returns false for a metric that is just a measure, which has been checked already. */
  private static boolean addsSql(Metric metric) {
    return !(metric.calculation() instanceof Calculation.Simple simple
        && simple.measure().filters().isEmpty()
        && metric.filters().isEmpty());
  }

  private boolean analyses(
      Position position, String kind, String name, Supplier<Dataset<Row>> rows) {
    return passes(
        () ->
            Failures.during(
                "%s: The %s '%s' does not fit its sources".formatted(position, kind, name), rows));
  }

  private boolean passes(Supplier<?> check) {
    try {
      requireNonNull(check.get());
      return true;
    } catch (UserError e) {
      problems.add(e.getMessage());
      return false;
    }
  }

  /** Returns the source with the position that messages about it should point at. */
  private static Source at(Position position, Source source) {
    return new Source(source.name(), source.origin(), source.retention(), position);
  }
}
