package dev.cairn.run;

import static java.util.Objects.requireNonNull;

import dev.cairn.graph.Graph;
import dev.cairn.graph.Node;
import dev.cairn.graph.Target;
import dev.cairn.graph.ViewTarget;
import dev.cairn.lake.Engine;
import dev.cairn.lake.Lazy;
import dev.cairn.lake.Memo;
import dev.cairn.model.TableName;
import dev.cairn.plan.Inspector;
import dev.cairn.plan.Marks;
import dev.cairn.plan.Reason;
import dev.cairn.plan.Request;
import dev.cairn.plan.Seen;
import dev.cairn.plan.TablePlan;
import dev.cairn.plan.Watch;
import dev.cairn.resolve.Relations;
import dev.cairn.resolve.TimeSql;
import dev.cairn.source.Records;
import dev.cairn.source.SourceInspector;
import dev.cairn.source.Sources;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Plans the nodes of a run and writes nothing. What an earlier node would write counts as a change
 * of the inputs of the later ones.
 */
public final class Preview {
  /** Tells the days on which some facts will have rows, among those that change upstream. */
  private interface Arrivals {
    DaySet days(Watch watch, DaySet changed);
  }

  private final Engine engine;
  private final Graph graph;
  private final Sources sources;
  private final Optional<Relations> answering;
  private final Map<String, Planned> earlier = new HashMap<>();

  public Preview(Engine engine, Graph graph) {
    this(engine, graph, Optional.empty());
  }

  /**
   * With {@code answering}, which reads the tables as an answer sees them, the nodes upstream are
   * planned for their days to come as well.
   */
  Preview(Engine engine, Graph graph, Optional<Relations> answering) {
    this.engine = engine;
    this.graph = graph;
    this.answering = answering;
    this.sources = graph.sources(this::changesColumns);
  }

  public Sources sources() {
    return sources;
  }

  /** Returns a plan for each node of the scope, in its order. */
  public List<Planned> plan(Scope scope) {
    Demands demands = new Demands(engine, graph, scope);
    List<Planned> plans = new ArrayList<>();
    for (Node node : scope.nodes()) {
      Planned planned = assess(node, demands.of(node), this::planned);
      planned.work();
      earlier.put(node.name(), planned);
      plans.add(planned);
    }
    return plans;
  }

  /** Returns the state of some nodes, with what is stale upstream counted as stale in them. */
  public List<Planned> status(List<Node> nodes) {
    return nodes.stream().map(this::state).toList();
  }

  Planned state(Node node) {
    for (Node step : graph.withUpstream(List.of(node))) {
      if (!earlier.containsKey(step.name())) {
        Planned planned =
            answering.isPresent()
                ? toItsLastDay(step)
                : alone(step, Request.everything(engine.today()));
        planned.idle();
        earlier.put(step.name(), planned);
      }
    }
    return requireNonNull(earlier.get(node.name()));
  }

  /** Returns the days of a node's table on which rows may differ from what is stored. */
  DaySet changed(Node node, TableName table) {
    Planned planned = state(node);
    if (planned instanceof ViewAssessment view) {
      return (answering.isPresent() ? view.plan().forAnswer() : view.plan()).changed();
    }
    return planned instanceof Assessment tables
        ? DaySet.union(
            tables.plan().tables().stream()
                .filter(one -> one.table().name().sameAs(table))
                .map(TablePlan::changed))
        : DaySet.NONE;
  }

  /** Plans one node, with what the nodes that were planned before would change. */
  public Planned alone(Node node, Request request) {
    return assess(node, new Demand(request, DaySet.NONE), this::planned);
  }

  /**
   * Plans a materialization for the days that it holds. An answer takes any others from the
   * sources, so it need not know which of them will have rows.
   */
  Assessment held(Target target) {
    graph.upstream(target).forEach(this::state);
    Demand demand = new Demand(Request.everything(engine.today()), DaySet.NONE);
    return (Assessment) assess(target, demand, (watch, changed) -> DaySet.NONE);
  }

  /**
   * A run stops a table of metrics at today, but what reads that table needs the later days too.
   */
  private Planned toItsLastDay(Node node) {
    Request request = Request.everything(engine.today());
    Planned planned = assess(node, new Demand(request, DaySet.NONE), this::found);
    if (planned instanceof Assessment tables
        && tables.plan().sourceDays().overlaps(DaySet.from(engine.today().plusDays(1)))) {
      Optional<LocalDate> end = Optional.of(tables.plan().sourceDays().last());
      Request longer = new Request(Optional.empty(), end, false, false, false, engine.today());
      return assess(node, new Demand(longer, DaySet.NONE), this::found);
    }
    return planned;
  }

  private Planned assess(Node node, Demand demand, Arrivals arrivals) {
    UnaryOperator<Inspector> foresee = inspector -> foresee(node, inspector, arrivals);
    if (node instanceof Target target) {
      return new Assessment(engine, graph, sources, target, demand.widened(), false, foresee);
    }
    ViewTarget target = (ViewTarget) node;
    return target.view().stored()
        ? new ViewAssessment(engine, sources, graph.views(), target, demand, false, foresee)
        : new Declaration(engine, sources, graph.views(), target);
  }

  private boolean changesColumns(Node node) {
    Planned planned = earlier.get(node.name());
    if (planned instanceof ViewAssessment view) {
      return !view.plan().work().only(Reason.DEFINITION_CHANGED::equals).isEmpty();
    }
    return planned instanceof Assessment tables
        && tables.plan().tables().stream().anyMatch(table -> table.migration().isPresent());
  }

  /** Takes the days that the plans upstream write, which costs nothing and is a guess. */
  private DaySet planned(Watch watch, DaySet changed) {
    return DaySet.union(
        graph.tablesOf(watch.source()).stream()
            .flatMap(
                table ->
                    producer(table).stream()
                        .flatMap(planned -> planned.written().entrySet().stream())
                        .filter(own -> own.getKey().sameAs(table))
                        .map(Map.Entry::getValue)));
  }

  /** Reads the days from the rows that are due upstream. */
  private DaySet found(Watch watch, DaySet changed) {
    Relations relations = answering.orElseThrow();
    String day = TimeSql.term(watch.source(), watch.facts().day(), relations);
    return relations.days(
        watch.source(),
        rows ->
            "SELECT DISTINCT %1$s AS first, %1$s AS last FROM %2$s WHERE %3$s"
                .formatted(day, rows, TimeSql.within(day, changed)));
  }

  private Optional<Planned> producer(TableName table) {
    return graph.producer(table).map(node -> earlier.get(node.name()));
  }

  private Inspector foresee(Node node, Inspector inspector, Arrivals arrivals) {
    Lazy<SourceInspector> stored =
        new Lazy<>(
            () ->
                new SourceInspector(
                    new Sources(engine), new Records(node.site().records(), false), () -> true));
    Memo<List<Object>, Optional<DaySet>> differing = new Memo<>();
    Inspector ahead = withChangesToCome(inspector, arrivals);
    return new Inspector() {
      @Override
      public Observation observe(Watch watch, Optional<Seen> before, DaySet days) {
        return ahead.observe(watch, before, days);
      }

      @Override
      public Optional<DaySet> written(Watch watch, Seen before, DaySet days) {
        return isBuilt(watch) ? inspector.written(watch, before, days) : Optional.empty();
      }

      @Override
      public DaySet lostToExpiry(Watch watch, Seen before, DaySet days) {
        return isBuilt(watch) ? inspector.lostToExpiry(watch, before, days) : DaySet.NONE;
      }

      @Override
      public Optional<String> alteration(Watch watch, Seen before) {
        return due(watch)
            .filter(Preview.this::changesColumns)
            .findFirst()
            .map(upstream -> "reads %s, whose definition has changed".formatted(upstream.name()))
            .or(() -> inspector.alteration(watch, before));
      }

      @Override
      public Optional<DaySet> differing(Watch watch, Seen before) {
        if (due(watch).findAny().isEmpty()) {
          return inspector.differing(watch, before);
        }
        return differing.get(
            List.of(watch.key(), before.version()),
            () ->
                stored
                    .get()
                    .differing(
                        watch, before, () -> new Current(engine, graph).sourcesOf(watch.source())));
      }
    };
  }

  private boolean isBuilt(Watch watch) {
    return graph.tablesOf(watch.source()).stream()
        .allMatch(table -> producer(table).isEmpty() || engine.catalog().find(table).isPresent());
  }

  /** Returns the nodes that are going to write a table which a watch reads. */
  private Stream<Node> due(Watch watch) {
    return graph.tablesOf(watch.source()).stream()
        .flatMap(
            table ->
                producer(table)
                    .map(Planned::node)
                    .filter(node -> !changed(node, table).isEmpty())
                    .stream());
  }

  private Inspector withChangesToCome(Inspector inspector, Arrivals arrivals) {
    return (watch, before, days) -> {
      DaySet changed = DaySet.NONE;
      boolean unbuilt = false;
      for (TableName table : graph.tablesOf(watch.source())) {
        Optional<Planned> producer = producer(table);
        if (producer.isEmpty()) {
          continue;
        }
        Node node = producer.get().node();
        DaySet differing = changed(node, table);
        boolean sameDays =
            watch.join().isEmpty()
                && graph.isDayOf(watch.source(), watch.facts().time(), node, table);
        // Monthly facts count for the first of their month.
        DaySet reached =
            sameDays ? differing.widen(watch.facts().day().grain().orElseThrow()) : DaySet.ALL;
        changed = changed.plus(differing.isEmpty() ? differing : reached);
        unbuilt |= changesColumns(node) || engine.catalog().find(table).isEmpty();
      }
      boolean timed = watch.join().isEmpty() && !watch.spine();
      DaySet coming = timed && !changed.isEmpty() ? arrivals.days(watch, changed) : DaySet.NONE;
      Inspector.Observation now =
          unbuilt
              ? new Inspector.Observation(
                  "unbuilt",
                  before.map(Seen::days).orElse(DaySet.NONE),
                  before.map(Seen::count).orElse(0L),
                  0,
                  Marks.NONE)
              : inspector.observe(watch, before, days);
      Reason reason = watch.join().isPresent() ? Reason.DIMENSION_CHANGED : Reason.SOURCE_CHANGED;
      return new Inspector.Observation(
          now.version(),
          now.days().plus(coming),
          now.count(),
          now.keysLost(),
          now.changed().plus(Marks.of(reason, watch.source().name(), changed)));
    };
  }
}
