package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.FailingLogStore;
import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CrashTest {
  /** The other commits of a batch wait for this one, so it is never the one to pause. */
  private static final String RECORD = "sales__changes";

  private Lakehouse lake;

  @BeforeEach
  void build(@TempDir Path root) throws IOException {
    lake = Shop.open(root);
    Shop.define(lake, "revenue", "[metric_time__month]", "");
    lake.materialize();
  }

  /** The run adds a column and replaces a day, so it makes every kind of commit. */
  @Test
  void aRunThatFailsAtAnyCommitIsFinishedByTheNext(@TempDir Path copies) throws IOException {
    // The added column can bring a group to the stale day before that day is replaced.
    String revenue =
        "SELECT metric_time, customer__channel, revenue FROM @cairn.sales WHERE revenue IS NOT NULL";
    List<String> old = lake.rows(revenue);
    Shop.order(lake, "01-25", 5);
    Shop.define(lake, "revenue, top_price", "[metric_time__month]", "");
    Lakehouse whole = lake.copyTo(copies.resolve("whole"));
    List<String> commits = new CopyOnWriteArrayList<>();
    FailingLogStore.with(commits::add, whole::materialize);
    whole.verify();
    assertThat(commits).hasSizeGreaterThan(6);

    Collections.sort(commits);
    for (int i = 0; i < commits.size(); i++) {
      String victim = commits.get(i);
      AtomicInteger allowed = new AtomicInteger(i - commits.indexOf(victim));
      Lakehouse copy = lake.copyTo(copies.resolve("crash" + i));
      Consumer<String> crash =
          table -> {
            if (table.equals(victim) && allowed.getAndDecrement() <= 0) {
              throw new UncheckedIOException(new IOException("Crash"));
            }
          };
      assertThat(FailingLogStore.with(crash, () -> copy.run("materialize", "--all")).err())
          .contains("Crash");
      assertThat(copy.rows(revenue)).isIn(old, whole.rows(revenue));
      copy.materialize();
      for (String table : List.of("sales", "sales__by_metric_time__month")) {
        assertThat(copy.rows("SELECT * FROM @cairn." + table))
            .as("after commit %d of %s", i, commits)
            .isEqualTo(whole.rows("SELECT * FROM @cairn." + table));
      }
    }
  }

  /** The paused run's commits land just before those that are meant to fence it off. */
  @Test
  void aTakeoverGoesOnWhenTheEarlierRunCommitsFirst() throws Exception {
    Shop.order(lake, "01-25", 5);
    CountDownLatch paused = new CountDownLatch(3);
    CompletableFuture<Void> resume = new CompletableFuture<>();
    CompletableFuture<Lakehouse.Outcome> slow = new CompletableFuture<>();
    AtomicInteger toPause = new AtomicInteger(3);
    Consumer<String> race =
        table -> {
          if (table.equals(RECORD)) {
            return;
          }
          if (toPause.getAndDecrement() > 0) {
            paused.countDown();
            resume.join();
          } else if (!table.equals("cairn_runs")) {
            resume.complete(null);
            slow.join();
          }
        };
    List<String> viaLink = viaLink();
    FailingLogStore.with(
        race,
        () -> {
          slow.completeAsync(() -> Lakehouse.runExactly(viaLink));
          try {
            assertThat(paused.await(2, TimeUnit.MINUTES)).isTrue();
            Files.writeString(lake.warehouse().resolve("cairn/_cairn/sales/lock/2.json"), "");
            return lake.materialize();
          } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
          } finally {
            resume.complete(null);
          }
        });
    assertThat(slow.get().status()).as(slow.get().err()).isEqualTo(3);
    lake.verify();
  }

  /** Delta locks a table within the JVM by its path, so a second run comes in by a link. */
  private List<String> viaLink() throws IOException {
    Path link = Files.createSymbolicLink(lake.warehouse().resolveSibling("link"), lake.warehouse());
    return lake.arguments("materialize", "--all", "--set", "cairn.lock.lease=1h").stream()
        .map(word -> word.equals(lake.warehouse().toString()) ? link.toString() : word)
        .toList();
  }

  /** The first run is held at the very moment of its commits, past every check of its own. */
  @Test
  void aPausedRunThatLostItsLeaseCannotCommit() throws Exception {
    Shop.order(lake, "01-25", 5);
    CountDownLatch paused = new CountDownLatch(3);
    CompletableFuture<Void> resume = new CompletableFuture<>();
    AtomicInteger toPause = new AtomicInteger(3);
    Consumer<String> pause =
        table -> {
          if (!table.equals(RECORD) && toPause.getAndDecrement() > 0) {
            paused.countDown();
            resume.join();
          }
        };
    List<String> viaLink = viaLink();
    CompletableFuture<Lakehouse.Outcome> slow =
        CompletableFuture.supplyAsync(
            () -> FailingLogStore.with(pause, () -> Lakehouse.runExactly(viaLink)));
    try {
      assertThat(paused.await(2, TimeUnit.MINUTES)).isTrue();
      assertThat(lake.refused(3, "materialize", "--all", "--set", "cairn.lock.wait=0s"))
          .contains("is locked by", "process");

      Path lock = lake.warehouse().resolve("cairn/_cairn/sales/lock/2.json");
      Files.writeString(lock, "");
      Shop.order(lake, "01-25", 7);
      lake.materialize();
    } finally {
      resume.complete(null);
    }
    assertThat(slow.get().status()).as(slow.get().err()).isEqualTo(3);
    assertThat(slow.get().err()).contains("lost the lock");
    lake.verify();
    assertThat(lake.materialize()).isEmpty();
  }
}
