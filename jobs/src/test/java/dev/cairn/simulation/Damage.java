package dev.cairn.simulation;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;

/**
 * Files of Cairn's own are lost, or cut in half. Answers stay right, and the next run repairs them.
 */
record Damage(Target target, boolean cut) implements Step {
  enum Target {
    LEDGERS(".*/_cairn/.*/ledgers/[^.].*"),
    SNAPSHOTS(".*/_cairn/.*/inputs/.*/[^.][^/]*\\.parquet"),
    LOCKS(".*/_cairn/.*/lock/[^.].*"),
    ALL_STATE(".*/_cairn/.*/[^.][^/]*"),
    TABLE_DATA(".*/cairn/sales/(?!_delta_log)(.*/)?[^.][^/]*\\.parquet"),
    STATES_DATA(".*/cairn/sales__states/(?!_delta_log)[^.][^/]*\\.parquet");

    private final String pattern;

    Target(String pattern) {
      this.pattern = pattern;
    }
  }

  @Override
  public void apply(World world) throws IOException {
    if (world.project().retention()) {
      return;
    }
    for (Path file : Warehouse.files(world.warehouse().root(), target.pattern)) {
      if (cut) {
        byte[] bytes = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
        // A lock that cannot be read may be a live one, until it is older than a lease.
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofHours(1))));
      } else {
        Files.delete(file);
      }
    }
    Warehouse.forget();
  }
}
