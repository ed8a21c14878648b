package dev.cairn.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse.Outcome;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Steps that close days, wait for sources, adopt, use a sandbox, forget, and look back. */
final class AuditSteps {
  private AuditSteps() {}

  /** What a table held after a run. */
  record Published(String run, Question table, List<Row> rows) {}

  /** A query as of a run gives what the table held after it, whatever has happened since. */
  record AsOf() implements Step {
    private static final int ASKED = 3;

    @Override
    public void apply(World world) {
      List<Published> all = world.published();
      for (Published earlier : new Dice(all.size()).some(ASKED, all)) {
        List<String> command =
            new ArrayList<>(Query.command(earlier.table(), world.setup(), Query.Way.PLAIN));
        command.addAll(List.of("--as-of", earlier.run()));
        Outcome outcome = world.cairn(command);
        // A name may now stand for a metric that cannot be asked for in that way.
        if ((world.hasUnrecordedChanges() && World.refused(outcome, "known"))
            || (outcome.status() == 2 && !world.project().defines(earlier.table()))) {
          world.tally().count("refusals");
          continue;
        }
        List<Row> rows = Cells.of(World.succeeded("A query as of a run", outcome));
        requireSame(world, "A query as of a run is wrong: " + command, earlier.rows(), rows);
        world.tally().count("answers as of a run");
      }
    }
  }

  /**
   * Days are closed and a source changes. No closed day moves, and the open ones follow. Then they
   * are reopened.
   */
  record Close(LocalDate day, Change change) implements Step {
    @Override
    public void apply(World world) {
      Project project = world.project();
      if (project.retention() || !project.inDays() || !hasLaterRows(world, day)) {
        return;
      }
      Run.ALL.materialize(world);
      Materialization closing = project.first().withOption("closed_through", day.toString());
      world.define(project.withFirst(closing));
      StoredRows stored = new StoredRows(world, Run.ALL.materialize(world), Optional.empty());
      Map<Question, List<Row>> before = closedRows(world, stored, closing);
      Table old = world.model().table(change.table());
      change.apply(world);
      Table now = world.model().table(change.table());
      Run.ALL.materialize(world);
      closedRows(world, stored, closing)
          .forEach(
              (table, rows) ->
                  requireSame(world, "A closed day has moved", before.get(table), rows));
      if (project.view().isEmpty() && old.names().contains(Data.TIME) && mergesDays(closing)) {
        Predicate<Row> closed =
            row -> world.model().day(row) != null && !world.model().day(row).isAfter(day);
        world
            .model()
            .put(change.table(), now.without(closed).plus(old.without(closed.negate()).rows()));
        stored.compare(closing);
        world.model().put(change.table(), now);
      }
      world.define(project);
    }

    private Map<Question, List<Row>> closedRows(
        World world, StoredRows stored, Materialization closing) {
      Map<Question, List<Row>> tables = new HashMap<>();
      for (Question table :
          closing.tables().stream()
              .filter(
                  one ->
                      one.slice()
                          .period()
                          .filter(period -> period != Period.SUNDAY_WEEK)
                          .isPresent())
              .toList()) {
        tables.put(
            table,
            stored.read(closing, table).stream()
                .filter(
                    row -> {
                      LocalDate first =
                          row.time(table.groupBy(world.setup()).get(0), world.project().zone())
                              .toLocalDate();
                      return !table
                          .slice()
                          .period()
                          .orElseThrow()
                          .widen(new Days(first, first))
                          .last()
                          .isAfter(day);
                    })
                .toList());
      }
      return tables;
    }
  }

  /**
   * The tables are built anew while the orders are complete only through some day, and then through
   * a later one.
   */
  record Wait(LocalDate day) implements Step {
    @Override
    public void apply(World world) {
      Project project = world.project();
      if (project.retention()
          || !project.inDays()
          || !hasLaterRows(world, day)
          || !mergesDays(project.first())
          || project.first().wide().usesSpine()) {
        return;
      }
      Housekeeping.DROP.apply(world);
      for (LocalDate last : List.of(day, day.plusDays(1))) {
        world.define(project);
        world.editSources(
            text ->
                text.replace(
                    "{name: orders, ",
                    "{name: orders, complete_through: \"SELECT DATE '%s'\", ".formatted(last)));
        JsonNode report = Run.ALL.materialize(world);
        Map<String, Table> all = Map.copyOf(world.model().tables());
        all.forEach(
            (name, table) ->
                world
                    .model()
                    .put(
                        name,
                        table.names().contains(Data.TIME)
                            ? table.without(
                                row ->
                                    world.model().day(row) == null
                                        || world.model().day(row).isAfter(last))
                            : table));
        new StoredRows(world, report, Optional.empty()).compare(project.first());
        // A query repeats the one before it, which is refused now if its range ends later.
        world
            .asked()
            .removeIf(
                earlier ->
                    Server.sql(earlier, world.setup()).isEmpty()
                        && earlier
                            .slice()
                            .range()
                            .filter(days -> days.last().isAfter(last))
                            .isPresent());
        new Query(
                project.first().tables().get(project.first().tables().size() - 1),
                List.of(Query.Way.PLAIN, Query.Way.NO_CACHE))
            .apply(world);
        all.forEach(world.model()::put);
      }
      world.define(project);
    }
  }

  /**
   * The measures are spelled in another way and back. Each time that is adopted, and nothing is
   * computed.
   */
  record Adopt() implements Step {
    @Override
    public void apply(World world) {
      Run.ALL.materialize(world);
      world.editSources(
          text -> text.replaceAll("expr: (amount|units|id|customer)\\b", "expr: coalesce($1)"));
      boolean adopted = adopt(world);
      world.define(world.project());
      adopt(world);
      world.tally().count(adopted ? "adoptions" : "refusals");
    }

    private static boolean adopt(World world) {
      Outcome outcome = world.cairn(List.of("materialize", "--all", "--adopt"));
      if (World.refused(outcome, "no fresh day")) {
        return false;
      }
      JsonNode report = World.succeeded("An adoption", outcome);
      if (!report.findValues("work").stream().allMatch(JsonNode::isEmpty)) {
        throw new Finding("An adoption has work", report.findValues("work").toString());
      }
      new StoredRows(world, report, Optional.empty()).compare();
      return true;
    }
  }

  /** A source changes, and a run in a sandbox gets it right without touching any other file. */
  record InSandbox(Change change) implements Step {
    @Override
    public void apply(World world) {
      Run.ALL.materialize(world);
      change.apply(world);
      Map<Path, Long> before = outside(world);
      Outcome outcome = world.cairn(List.of("materialize", "--all", "--sandbox", "box"));
      if (!Run.guarded(world, outcome)) {
        StoredRows stored =
            new StoredRows(world, World.succeeded("A run in a sandbox", outcome), Optional.empty());
        world.project().materializations().forEach(stored::compare);
      }
      if (!outside(world).equals(before)) {
        throw new Finding(
            "A sandbox changes files outside",
            outside(world).entrySet().stream()
                .filter(file -> !before.entrySet().contains(file))
                .toList()
                .toString());
      }
      World.succeeded(
          "A drop in a sandbox",
          world.cairn(List.of("drop-materialization", "--all", "--sandbox", "box")));
      world.warehouse().forget();
    }

    private static Map<Path, Long> outside(World world) {
      return Warehouse.files(world.warehouse().root(), "(?!.*/warehouse/box/).*").stream()
          .collect(Collectors.toMap(file -> file, file -> file.toFile().lastModified()));
    }
  }

  /**
   * A customer leaves the sources and is forgotten before the next run, which still has to get
   * every table right.
   */
  record Forget(int customer) implements Step {
    @Override
    public void apply(World world) {
      if (world.project().retention()) {
        return;
      }
      JsonNode report = Run.ALL.materialize(world);
      Map.copyOf(world.model().tables())
          .forEach(
              (name, table) -> {
                if (table.names().contains("customer")) {
                  Change.delete(name, Change.Where.is("customer", customer)).apply(world);
                }
              });
      World.succeeded(
          "forget",
          world.cairn(
              List.of("forget", "--entity", "customer", "--key", String.valueOf(customer))));
      world
          .published()
          .replaceAll(
              earlier ->
                  new Published(
                      earlier.run(),
                      earlier.table(),
                      earlier.rows().stream()
                          .filter(row -> !Integer.valueOf(customer).equals(row.get("customer")))
                          .toList()));
      Materialization first = world.project().first();
      if (new StoredRows(world, report, Optional.empty())
          .read(first, first.wide()).stream()
              .anyMatch(row -> Integer.valueOf(customer).equals(row.get("customer")))) {
        throw new Finding("A forgotten customer is still stored", String.valueOf(customer));
      }
    }
  }

  /**
   * Returns whether every source of the first materialization has rows by some day, and after it up
   * to today.
   */
  private static boolean hasLaterRows(World world, LocalDate day) {
    Set<String> sources = world.project().first().wide().sources();
    return sources.contains(Data.ORDERS)
        && sources.stream()
            .allMatch(
                source -> {
                  List<LocalDate> days =
                      world.model().rows(source).stream()
                          .flatMap(row -> Stream.ofNullable(world.model().day(row)))
                          .toList();
                  return days.stream().anyMatch(own -> !own.isAfter(day))
                      && days.stream()
                          .anyMatch(own -> own.isAfter(day) && !own.isAfter(world.setup().today()));
                });
  }

  /**
   * Returns whether each row follows from the facts of its own and earlier days, and can come from
   * their states.
   */
  private static boolean mergesDays(Materialization stored) {
    return stored.tables().stream()
        .allMatch(
            table ->
                !table.slice().isBy(Period.HOUR, Period.SUNDAY_WEEK)
                    && table.metrics().values().stream()
                        .allMatch(
                            metric ->
                                (metric instanceof SimpleMetric simple && isPlain(simple))
                                    || (metric instanceof DerivedMetric derived
                                        && isPlain(derived.left())
                                        && isPlain(derived.right()))
                                    || (metric instanceof CumulativeMetric
                                        && table.slice().isBy(Period.DAY))));
  }

  private static boolean isPlain(SimpleMetric metric) {
    return metric.measure() != Measure.BALANCE
        && !metric.usesSpine()
        && metric.absent() == null
        && metric.filters().stream().noneMatch(Filter.Regular.class::isInstance);
  }

  private static void requireSame(World world, String what, List<Row> expected, List<Row> actual) {
    List<Row> rounded =
        expected.stream()
            .map(
                row -> {
                  Map<String, Object> cells = new LinkedHashMap<>(row.cells());
                  cells.replaceAll(
                      (name, value) ->
                          value instanceof Double number ? new Cells.About(number, 1e-9) : value);
                  return new Row(cells);
                })
            .toList();
    new Expected(rounded, List.of(), world.project().zone())
        .difference(actual)
        .ifPresent(
            difference -> {
              throw new Finding(what.replaceFirst(":.*", ""), what + "\n" + difference);
            });
  }
}
