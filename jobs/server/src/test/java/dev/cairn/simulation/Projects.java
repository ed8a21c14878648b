package dev.cairn.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Makes up a project, and edits of it. */
final class Projects {
  enum Edit {
    ADD_METRIC,
    CHANGE_METRIC,
    RENAME_METRIC,
    REMOVE_METRIC,
    ROLLUPS,
    DIMENSIONS,
    VIEW,
    TIME_ZONE
  }

  private final Dice dice;
  private final Setup setup;
  private final List<MetricKind> kinds;
  private int lastMetric;

  Projects(Dice dice, Setup setup, List<MetricKind> kinds) {
    this.dice = dice;
    this.setup = setup;
    this.kinds = kinds;
  }

  Project project() {
    Optional<View> view = Optional.empty();
    if (setup.has(Feature.VIEW)) {
      View.Strategy strategy =
          dice.until(
              () -> dice.oneOf(View.Strategy.values()),
              one -> new View(View.Shape.FILTERED, one, "void").fits(setup));
      view =
          Optional.of(
              dice.until(
                  () -> new View(dice.oneOf(View.Shape.values()), strategy, "void"),
                  one -> one.fits(setup)));
    }
    List<Materialization> all = new ArrayList<>();
    all.add(materialization("sales", metrics(kinds)));
    if (setup.has(Feature.SECOND_MATERIALIZATION)) {
      all.add(materialization("other", metrics(List.of(MetricKind.SIMPLE))));
    }
    return new Project(setup, setup.zone(), view, all, false);
  }

  private SortedMap<String, Metric> metrics(List<MetricKind> wanted) {
    SortedMap<String, Metric> metrics = new TreeMap<>();
    wanted.forEach(kind -> metrics.put(newName(), kind.make(dice, setup)));
    if (dice.chance(40)) {
      metrics.put(newName(), MetricKind.SIMPLE.make(dice, setup));
    }
    return metrics;
  }

  private String newName() {
    return "m" + ++lastMetric;
  }

  private Materialization materialization(String name, SortedMap<String, Metric> metrics) {
    Question wide = dice.until(() -> new Question(metrics, wideSlice()), one -> one.valid(setup));
    return new Materialization(name, wide, rollups(wide), options(wide));
  }

  /** The tag and the joins are what a seed's features are about, so they are favoured. */
  private Slice wideSlice() {
    if (setup.has(Feature.LIMIT)) {
      return Slice.by(Optional.empty(), List.of(Attribute.CUSTOMER));
    }
    List<Attribute> attributes =
        Attribute.available(setup).stream()
            .filter(one -> dice.chance(one == Attribute.TAG ? 75 : one.joined() ? 60 : 15))
            .toList();
    if (setup.has(Feature.DBT)
        && !setup.hasAny(Feature.TTL, Feature.RETENTION)
        && dice.chance(12)) {
      return Slice.by(Optional.empty(), attributes);
    }
    return Slice.by(
        Optional.of(dice.chance(85) ? setup.grain() : dice.oneOf(setup.week(), Period.MONTH)),
        attributes);
  }

  private List<Slice> rollups(Question wide) {
    if (!setup.hasAny(Feature.ROLLUPS, Feature.CUSTOM_GRAIN) || wide.slice().period().isEmpty()) {
      return List.of();
    }
    return Stream.generate(() -> Questions.coarser(dice, setup, wide.slice()))
        .limit(8)
        .filter(slice -> !slice.equals(wide.slice()) && wide.sliced(slice).valid(setup))
        .filter(
            slice ->
                slice.period().isPresent()
                    || !(slice.attributes().isEmpty()
                        || wide.usesSpine()
                        || setup.has(Feature.TTL)))
        .distinct()
        .limit(1 + dice.below(2))
        .toList();
  }

  private SortedMap<String, String> options(Question wide) {
    SortedMap<String, String> options = new TreeMap<>();
    List<String> columns = new ArrayList<>(wide.groupBy(setup));
    String tag = wide.names(setup).of(Attribute.TAG);
    if (setup.tag().nested()) {
      columns.remove(tag);
    }
    if (setup.has(Feature.PARTITION_BY) && !columns.isEmpty()) {
      options.put(
          "partition_by", columns.contains(tag) && dice.chance(60) ? tag : dice.pick(columns));
      columns.remove(options.get("partition_by"));
    }

    if (setup.has(Feature.CLUSTER_BY) && !columns.isEmpty()) {
      options.put("cluster_by", dice.some(1, columns).toString());
    }
    if (setup.has(Feature.KEEP_STATES)) {
      options.put("keep_states", "true");
    }
    if (setup.has(Feature.TTL)) {
      options.put("ttl", Materialization.TTL_DAYS + " days");
    }
    return options;
  }

  /** Returns the project after an edit that changes it and leaves it valid. */
  Project edit(Project project) {
    return dice.until(
        () -> apply(dice.oneOf(Edit.values()), project),
        edited -> !edited.equals(project) && valid(edited.first()));
  }

  private boolean valid(Materialization stored) {
    return !stored.wide().metrics().isEmpty()
        && stored.tables().stream().allMatch(table -> table.valid(setup))
        && !(stored.wide().usesSpine()
            && stored.rollups().stream().anyMatch(one -> one.period().isEmpty()))
        && stored.wide().groupBy(setup).containsAll(layoutColumns(stored));
  }

  private static List<String> layoutColumns(Materialization stored) {
    return Stream.of("partition_by", "cluster_by")
        .flatMap(key -> Stream.ofNullable(stored.options().get(key)))
        .map(yaml -> yaml.replaceAll("[\\[\\]]", ""))
        .toList();
  }

  private Project apply(Edit edit, Project project) {
    Materialization old = project.first();
    SortedMap<String, Metric> metrics = new TreeMap<>(old.wide().metrics());
    String chosen = dice.pick(List.copyOf(metrics.keySet()));
    Metric made = dice.pick(kinds).make(dice, setup);
    return switch (edit) {
      case ADD_METRIC, CHANGE_METRIC -> {
        metrics.put(edit == Edit.ADD_METRIC ? newName() : chosen, made);
        yield project.withFirst(old.withMetrics(metrics));
      }
      case RENAME_METRIC, REMOVE_METRIC -> {
        Metric removed = metrics.remove(chosen);
        if (edit == Edit.RENAME_METRIC) {
          metrics.put(newName(), removed);
        }
        yield project.withFirst(old.withMetrics(metrics));
      }
      case ROLLUPS ->
          project.withFirst(
              new Materialization(old.name(), old.wide(), rollups(old.wide()), old.options()));
      case DIMENSIONS -> project.withFirst(materialization(old.name(), metrics));
      case VIEW ->
          project.gathers()
              ? project
              : project.view().map(View::edited).map(project::with).orElse(project);
      // Another zone would move today, the first day of a template, and the days that a view has.
      case TIME_ZONE ->
          setup.hasAny(Feature.RECENT, Feature.VIEW, Feature.DECLARED_SPINE)
              ? project
              : project.in(dice.pick(Setup.ZONES));
    };
  }
}
