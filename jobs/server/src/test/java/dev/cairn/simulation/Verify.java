package dev.cairn.simulation;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The check that {@code verify} passes tables that a run has just left, and fails them once a
 * change has made one of their rows wrong.
 */
record Verify(Change change) implements Step {
  @Override
  public void apply(World world) {
    // verify skips the days that it cannot compute again.
    if (world.project().retention()) {
      return;
    }
    List<String> command = List.of("verify", "--name", world.project().first().name());
    Run.ALL.materialize(world);
    World.succeeded("verify", world.cairn(command));
    change.apply(world);
    Materialization stored = world.project().first();
    Expected now = world.oracle().stored(stored, stored.wide(), Optional.empty());
    List<Row> right = Stream.concat(now.required().stream(), now.optional().stream()).toList();
    Optional<String> wrong =
        new Expected(List.of(), right, now.zone())
            .difference(world.warehouse().read("cairn." + stored.name()));
    if (wrong.isPresent() && !World.refused(world.cairn(command), "differs")) {
      throw new Finding("verify passes a wrong table", wrong.get());
    }
  }
}
