package dev.cairn.simulation;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A project, its first data and what then happens. It follows from the seed alone, apart from data
 * that lies around today.
 *
 * @param traits the features, types and kinds that the seed has chosen
 */
record History(
    int seed, List<Object> traits, Project project, Map<String, Table> tables, List<Step> steps) {
  private static final int METRIC_KINDS = 2;
  private static final int EVENTS = 5;

  static History of(int seed, Instant now) {
    Dice dice = new Dice(seed);
    Setup setup = Setup.choose(dice, now);
    List<MetricKind> metrics =
        dice.some(
            METRIC_KINDS, Stream.of(MetricKind.values()).filter(kind -> kind.fits(setup)).toList());
    Projects projects = new Projects(dice, setup, metrics);
    Project project = projects.project();
    List<StepKind> events = StepKind.choose(EVENTS, dice, project, metrics);

    Data data = new Data(dice, setup);
    Map<String, Table> tables = new TreeMap<>(data.tables());
    tables.keySet().removeIf(name -> !reads(project, metrics, name));
    List<Step> steps =
        new Script(dice, new Changes(dice, setup, data, tables.keySet()), projects, project)
            .steps(events);

    List<Object> traits = new ArrayList<>(setup.features());
    traits.add(setup.tag());
    project.view().ifPresent(view -> traits.addAll(List.of(view.strategy(), view.shape())));
    traits.addAll(metrics);
    traits.addAll(events);
    return new History(seed, traits, project, tables, steps);
  }

  private static boolean reads(Project project, List<MetricKind> metrics, String table) {
    Setup setup = project.setup();
    return switch (table) {
      case Data.VISITS ->
          setup.has(Feature.SECOND_SOURCE)
              || metrics.contains(MetricKind.CONVERSION)
              || project.hasView(view -> view.shape() == View.Shape.UNITED);
      case Data.CUSTOMERS ->
          setup.has(Feature.JOIN) || project.hasView(view -> view.shape() == View.Shape.JOINED);
      case Data.COUNTRIES -> setup.has(Feature.SECOND_HOP);
      case Data.TIERS -> setup.has(Feature.VALIDITY);
      case Data.SPINE -> setup.has(Feature.DECLARED_SPINE);
      default -> true;
    };
  }

  /**
   * Returns whether Delta skips files by their statistics, which doubles the time. That matters
   * most where a file is damaged.
   */
  boolean skipsFiles() {
    return seed % 5 == 0
        || steps.stream()
            .anyMatch(step -> step instanceof Damage damage && damage.target().isData());
  }

  /**
   * Returns {@code cairn.compute.method}. Left to itself, Cairn would never take so few rows one by
   * one.
   */
  String method() {
    return switch (seed % 6) {
      case 0 -> "days";
      case 1 -> "auto";
      default -> "rows";
    };
  }

  SortedMap<String, String> definitions() {
    return new Definitions(project, List.copyOf(tables.keySet())).files();
  }

  /** Returns the definitions, the first rows and the steps with the given numbers. */
  String describe(List<Integer> numbers) {
    StringBuilder text = new StringBuilder(project.setup() + "\n");
    definitions()
        .forEach((name, content) -> text.append("# ").append(name).append('\n').append(content));
    tables.forEach(
        (name, table) -> {
          text.append("# shop.").append(name).append(' ').append(table.names()).append('\n');
          table
              .rows()
              .forEach(
                  row ->
                      text.append(Cells.plain(row, project.zone()).cells().values()).append('\n'));
        });
    text.append("# Steps\n");
    numbers.forEach(
        number -> text.append(number).append(": ").append(steps.get(number)).append('\n'));
    return text.toString();
  }
}
