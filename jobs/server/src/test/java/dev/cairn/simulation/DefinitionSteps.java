package dev.cairn.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse.Outcome;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Steps that edit the definitions. */
final class DefinitionSteps {
  private DefinitionSteps() {}

  /** Replaces the whole project, so it needs none of the edits before it. */
  record Redefine(Project project) implements Step {
    @Override
    public void apply(World world) {
      if (!world.project().retention()) {
        world.define(project);
      }
    }

    @Override
    public String toString() {
      SortedMap<String, String> files = new Definitions(project, List.of()).files();
      files.remove("sources.yaml");
      return "Redefine, in "
          + project.zone()
          + ":\n"
          + String.join("", files.values()).stripTrailing();
    }
  }

  /** The sources declare a retention, a run sees that, and then they drop their older rows. */
  record Expire() implements Step {
    @Override
    public void apply(World world) {
      if (world.project().retention()) {
        return;
      }
      // Days cannot be made to pass, and a day that has expired is never built: so build first.
      world.define(
          world
              .project()
              .with(
                  world.project().materializations().stream()
                      .map(one -> one.withOption("keep_states", "true"))
                      .toList()));
      Run.ALL.materialize(world);
      world.define(world.project().withRetention());
      Run.ALL.materialize(world);
      LocalDate firstKept = world.setup().lastExpiredDay().plusDays(1);
      Predicate<Row> old =
          row -> world.model().day(row) != null && world.model().day(row).isBefore(firstKept);
      Object midnight =
          world.setup().time() == ColumnType.TIMESTAMP
              ? firstKept.atStartOfDay(world.project().zone()).toInstant()
              : firstKept;
      List<String> expiring =
          world.project().freezesView() ? List.of(Data.ORDERS) : List.of(Data.ORDERS, Data.VISITS);
      for (String source : expiring) {
        if (world.model().tables().containsKey(source)) {
          world.model().expire(source, world.oracle().facts(source), old);
          // Where Iceberg deletes whole partitions, it takes NULL for less than any day.
          String expired = "happened IS NOT NULL AND happened < " + ColumnType.literal(midnight);
          Change.delete(source, new Change.Where(expired, old)).apply(world);
          world.forgetVersions(source);
        }
      }
      world.model().runBegins();
    }
  }

  /** An edit that would erase expired days is refused, and is then taken back. */
  record EditExpired() implements Step {
    @Override
    public void apply(World world) {
      Project project = world.project();
      if (!project.factsExpire()) {
        return;
      }
      SortedMap<String, Metric> metrics = new TreeMap<>(project.first().wide().metrics());
      metrics.put(
          metrics.firstKey(),
          new SimpleMetric(Data.ORDERS, Measure.UNITS, new Filter.Is(Attribute.CUSTOMER, 3)));
      world.define(project.withFirst(project.first().withMetrics(metrics)));
      Outcome outcome = world.cairn(Run.ALL.command());
      if (!World.refused(outcome, "--allow-loss")) {
        throw new Finding("Expired days are erased", outcome.err());
      }
      Question total =
          new Question(metrics, Slice.by(Optional.empty(), List.of())).answerable(world.setup());
      new Query(total, List.of(Query.Way.PLAIN)).apply(world);
      world.define(project);
    }
  }

  /**
   * Under {@code dimension_changes: keep}, a customer changes and no stored row does. The option is
   * then removed, so that the next run restates them.
   */
  record KeepDimensions(Change change) implements Step {
    @Override
    public void apply(World world) {
      Project project = world.project();
      if (project.retention() || !project.inDays()) {
        return;
      }
      Materialization keeper = project.first().withOption("dimension_changes", "keep");
      Run.ALL.materialize(world);
      world.define(project.withFirst(keeper));
      // The option may need more states, which have to come from the values that are to be kept.
      Run.ALL.materialize(world);
      Table before = world.model().table(Data.CUSTOMERS);
      change.apply(world);
      Table after = world.model().table(Data.CUSTOMERS);
      JsonNode report = World.succeeded("A run", world.cairn(Run.ALL.command()));
      world.model().put(Data.CUSTOMERS, before);
      new StoredRows(world, report, Optional.empty()).compare(keeper);
      ask(world, keeper.wide());
      world.model().put(Data.CUSTOMERS, after);
      world.define(project);
    }

    /** An answer about the days that were built has the kept values, or is refused. */
    private static void ask(World world, Question wide) {
      Days built = Days.around(world.setup().days()).notAfter(world.setup().today());
      Question total =
          wide.sliced(Slice.by(Optional.empty(), wide.slice().attributes()).within(built));
      Outcome outcome = world.cairn(Query.command(total, world.setup(), Query.Way.PLAIN));
      if (!World.refused(outcome, "keep")) {
        List<Row> rows = Cells.of(World.succeeded("A query", outcome));
        world
            .oracle()
            .require(
                "A query restates kept values", oracle -> oracle.answer(total).difference(rows));
      }
    }
  }
}
