package dev.cairn.simulation;

import java.util.List;

/** Cairn's other commands that write. Neither may change an answer. */
enum Housekeeping implements Step {
  MAINTAIN,
  DROP;

  @Override
  public void apply(World world) {
    if (this == DROP && world.project().retention()) {
      return;
    }
    Run.ALL.materialize(world);
    String command = this == DROP ? "drop-materialization" : "maintain";
    World.succeeded(
        command, world.cairn(List.of(command, "--name", world.project().first().name())));
    world.warehouse().forget();
    if (this == DROP) {
      world.published().clear();
    }
  }
}
