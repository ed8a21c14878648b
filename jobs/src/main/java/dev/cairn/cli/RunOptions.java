package dev.cairn.cli;

import dev.cairn.error.UserError;
import dev.cairn.lake.Engine;
import dev.cairn.plan.Request;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Optional;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that {@code plan} and {@code materialize} share. */
final class RunOptions {
  private static final int MAX_YEARS_AHEAD = 50;

  @Mixin Selection selection = new Selection();
  @Mixin TimeOptions times = new TimeOptions();

  @Option(names = "--force", description = "Recompute the range even where it is fresh.")
  boolean force;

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

  Request request(Engine engine) {
    ZoneId zone = engine.settings().zone();
    Optional<LocalDate> end = times.lastDay(zone);
    if (end.filter(day -> day.isAfter(engine.today().plusYears(MAX_YEARS_AHEAD))).isPresent()) {
      throw UserError.invalid(
          "--end-time %s is more than %d years ahead. Leave it out to go to the sources' last day."
              .formatted(end.get(), MAX_YEARS_AHEAD));
    }
    return new Request(times.firstDay(zone), end, force, dropOutdated, allowLoss, engine.today());
  }

  long maxScan(Engine engine) {
    return allowLarge ? Long.MAX_VALUE : engine.settings().maxScan();
  }
}
