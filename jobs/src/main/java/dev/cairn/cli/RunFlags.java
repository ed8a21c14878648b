package dev.cairn.cli;

import dev.cairn.api.ProjectSnapshot;
import dev.cairn.api.RunOptions;
import java.util.Map;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that {@code plan} and {@code materialize} share. */
final class RunFlags {

  @Mixin SelectionFlags selection = new SelectionFlags();
  @Mixin TimeOptions times = new TimeOptions();

  @Option(names = "--force", description = "Recompute the range even where it is fresh.")
  boolean force;

  @Option(names = "--upstream", description = "With --force, also recompute what it reads.")
  boolean upstream;

  @Option(
      names = "--drop-outdated",
      description =
          "When a definition changed, keep only the range instead of rebuilding every day.")
  boolean dropOutdated;

  @Option(
      names = "--allow-loss",
      description = "Allow erasing days whose source rows have expired.")
  boolean allowLoss;

  @Option(names = "--allow-large", description = "Go ahead even above cairn.max-scan.")
  boolean allowLarge;

  RunOptions options(ProjectSnapshot snapshot) {
    RunOptions options =
        times.bound(
            RunOptions.of(selection.required(snapshot::graph)),
            snapshot.store().warehouse().settings().zone());
    Map<RunOptions.Flag, Boolean> given =
        Map.of(
            RunOptions.Flag.FORCE,
            force,
            RunOptions.Flag.UPSTREAM,
            upstream,
            RunOptions.Flag.DROP_OUTDATED,
            dropOutdated,
            RunOptions.Flag.ALLOW_LOSS,
            allowLoss,
            RunOptions.Flag.ALLOW_LARGE,
            allowLarge);
    for (var flag : given.entrySet()) {
      options = flag.getValue() ? options.with(flag.getKey()) : options;
    }
    return options;
  }
}
