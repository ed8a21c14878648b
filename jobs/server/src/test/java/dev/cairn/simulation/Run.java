package dev.cairn.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Runs {@code materialize}, compares every table with the oracle, and runs it again for no work.
 */
record Run(Optional<Days> range) implements Step {
  static final Run ALL = new Run(Optional.empty());

  @Override
  public void apply(World world) {
    JsonNode report = materialize(world);
    StoredRows stored = new StoredRows(world, report, range);
    stored.compare();
    stored.remember();
    JsonNode again = World.succeeded("A second run", world.cairn(command()));
    if (!again.findValues("work").stream().allMatch(JsonNode::isEmpty)) {
      throw new Finding("A second run has work", again.findValues("work").toString());
    }
  }

  @Override
  public String toString() {
    return "Run" + range.map(days -> " " + days).orElse("");
  }

  List<String> command() {
    List<String> command = new ArrayList<>(List.of("materialize", "--all"));
    range.ifPresent(days -> command.addAll(days.arguments()));
    return command;
  }

  /**
   * Runs with no comparison. Where a guard rightly refuses, it takes the way out that is offered.
   */
  JsonNode materialize(World world) {
    Model model = world.model();
    model.runBegins();
    Outcome outcome = world.cairn(command());
    if (guarded(world, outcome)) {
      List<String> days = model.daysSeen().arguments();
      // A range may not span the centuries, unless its start is left open.
      Outcome forced =
          force(world, world.setup().has(Feature.STRAY_DATES) ? days.subList(2, 4) : days);
      if (guarded(world, forced) && world.setup().has(Feature.DAYS_TO_COME)) {
        // The row of this month counts its days to come, and an open end accepts their loss too.
        forced = force(world, days.subList(0, 2));
      }
      World.succeeded("A forced run", forced);
      outcome = world.cairn(command());
    }
    JsonNode report = World.succeeded("A run", outcome);
    report
        .findValues("row_level")
        .forEach(sources -> sources.forEach(source -> world.tally().count("row by row")));
    report
        .findValues("notes")
        .forEach(
            notes ->
                notes.forEach(
                    note -> {
                      if (note.asText().contains("was read again")) {
                        world
                            .tally()
                            .count(
                                note.asText().contains("could not be applied")
                                    ? "row by row, failed"
                                    : "row by row, with days read again");
                      }
                    }));
    if (range.isEmpty()) {
      model.runCompletes();
    }
    return report;
  }

  private static Outcome force(World world, List<String> range) {
    List<String> command = ALL.command();
    command.addAll(range);
    command.add("--force");
    return world.cairn(command);
  }

  /** Returns whether a run was refused because rows vanished, and they did. */
  static boolean guarded(World world, Outcome outcome) {
    return world.model().somethingVanished() && World.refused(outcome, "--force");
  }
}
