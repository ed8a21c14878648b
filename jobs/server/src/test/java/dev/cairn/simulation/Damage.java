package dev.cairn.simulation;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;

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
    TABLE_LOG(".*/cairn/sales/_delta_log/\\d+\\.json"),
    LAST_COMMIT(".*/cairn/sales/_delta_log/\\d+\\.json"),
    VIEW_DATA(".*/shop/order_view/[^._][^/]*\\.parquet"),
    STATES_DATA(".*/cairn/sales__states/(?!_delta_log)[^.][^/]*\\.parquet");

    private final String pattern;

    Target(String pattern) {
      this.pattern = pattern;
    }

    boolean isData() {
      return this == TABLE_DATA || this == VIEW_DATA || this == STATES_DATA;
    }

    /** What a view has gathered could not be made again. */
    boolean fits(Project project) {
      return switch (this) {
        case SNAPSHOTS -> project.setup().has(Feature.JOIN);
        case VIEW_DATA -> project.hasView(view -> view.strategy().stored()) && !project.gathers();
        default -> true;
      };
    }
  }

  @Override
  public void apply(World world) throws IOException {
    if (world.project().retention()) {
      return;
    }
    List<Path> files = Warehouse.files(world.warehouse().root(), target.pattern);
    int spared = target == Target.LAST_COMMIT ? Math.max(0, files.size() - 1) : 0;
    for (Path file : files.subList(spared, files.size())) {
      if (cut) {
        byte[] bytes = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
        // A lock that cannot be read may be a live one, until it is older than a lease.
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofHours(1))));
      } else {
        Files.delete(file);
      }
    }
    world.stopCaching();
    world.changeUnrecorded();
  }
}
