package dev.cairn.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.FailingLogStore;
import dev.cairn.Kiosks;
import dev.cairn.Lakehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A commit that throws has landed, has not, or may have. */
class CommitOutcomeTest {
  private Lakehouse lake;

  @BeforeEach
  void addADay(@TempDir Path root) throws IOException {
    lake = Kiosks.built(root);
    lake.sql("INSERT INTO @town.sales VALUES (DATE '2025-03-04', 1, 4000)");
  }

  private static Consumer<String> failing(String message) {
    return table -> {
      throw new UncheckedIOException(new IOException(message));
    };
  }

  /** The run creates a table, replaces a day, sets a comment and adds to the history. */
  @Test
  void aCommitThatLandsAndThenThrowsCountsAsWrittenOnce() {
    lake.edit("takings.yaml", "{name: takings,", "{name: takings, description: By place,");
    lake.write(
        "total.yaml", "materialization: {name: total, metrics: [paid], dimensions: [metric_time]}");
    Lakehouse.Outcome outcome =
        FailingLogStore.after(failing("No answer"), () -> lake.run("materialize", "--all"));

    assertThat(outcome.status()).as(outcome.err()).isZero();
    assertThat(outcome.err()).doesNotContain("No answer");
    assertThat(lake.rows("SELECT sum(paid) FROM @cairn.takings")).containsExactly("[4321]");
    assertThat(lake.rows("SELECT materialization FROM @cairn.cairn_runs"))
        .containsExactly("[takings]", "[takings]", "[total]");
    assertThat(lake.materialize()).isEmpty();
  }

  @Test
  void aFullDiskIsReportedWithThePathAndLeavesNoLock() {
    assertThat(
            FailingLogStore.with(
                failing("No space left on device"), () -> lake.refused(1, "materialize", "--all")))
        .contains(lake.warehouse() + "/cairn/takings", " was not written: No space left on device");
    assertThat(lake.materialize("--set", "cairn.lock.wait=0s")).containsExactly("03-04 missing");
  }

  @Test
  void aCommitWhoseLogCannotBeReadAfterwardsIsReportedAsUnknown() throws IOException {
    Path log = lake.warehouse().resolve("cairn/takings/_delta_log");
    Path away = log.resolveSibling("_away");
    Consumer<String> outage =
        table -> {
          if (table.equals("takings") && log.toFile().renameTo(away.toFile())) {
            failing("Connection reset").accept(table);
          }
        };
    assertThat(FailingLogStore.after(outage, () -> lake.refused(1, "materialize", "--all")))
        .contains("may or may not have been written: Connection reset");

    Files.move(away, log);
    assertThat(lake.materialize()).isEmpty();
    assertThat(lake.rows("SELECT sum(paid) FROM @cairn.takings")).containsExactly("[4321]");
  }
}
