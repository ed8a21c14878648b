package dev.cairn.cli;

import dev.cairn.freshness.Assessment;
import dev.cairn.platform.Platform;
import dev.cairn.refresh.Progress;
import dev.cairn.text.NumberFormats;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkStatusTracker;
import org.jspecify.annotations.Nullable;

/** Progress on standard error: lines everywhere, and a bar where there is a terminal to redraw. */
final class ProgressDisplay implements Progress, AutoCloseable {
  private static final int BAR = 20;
  private static final long REDRAW_MILLIS = 200;

  private final PrintWriter err;
  private final Platform platform;
  private final int width;
  private final ScheduledExecutorService painter = Executors.newSingleThreadScheduledExecutor();
  private @Nullable Instant workStarted;
  private String text = "";
  private double from;
  private double to;
  private double shown;

  ProgressDisplay(PrintWriter err, Platform platform) {
    this.err = err;
    this.platform = platform;
    this.width =
        Optional.ofNullable(System.getenv("CAIRN_TERMINAL_WIDTH"))
            .filter(columns -> columns.matches("\\d{2,4}"))
            .map(Integer::parseInt)
            .orElse(0);
    if (width > 0) {
      var unused =
          painter.scheduleWithFixedDelay(
              this::paint, REDRAW_MILLIS, REDRAW_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  @Override
  public synchronized void line(String line) {
    erase();
    err.println(line);
    err.flush();
  }

  @Override
  public void planned(Assessment assessment) {
    if (!assessment.idle()) {
      line(PlanOutput.of(assessment).text());
    }
  }

  @Override
  public synchronized void phase(String newText, double newFrom, double newTo) {
    text = newText;
    from = newFrom;
    to = newTo;
    shown = newFrom;
    if (workStarted == null && newTo > 0) {
      workStarted = Instant.now();
    }
  }

  @Override
  public synchronized Optional<Duration> timeLeft() {
    return (shown > 0.02 ? Optional.ofNullable(workStarted) : Optional.<Instant>empty())
        .map(
            start ->
                Duration.ofMillis(
                    (long)
                        ((double) Duration.between(start, Instant.now()).toMillis()
                            * (1 - shown)
                            / shown)));
  }

  private synchronized void paint() {
    if (text.isEmpty()) {
      return;
    }
    shown = Math.max(shown, from + (to - from) * 0.9 * stagesDone());
    int filled = (int) (BAR * shown);
    String bar =
        to == 0
            ? ""
            : "[%s%s] %2d%%  "
                .formatted("#".repeat(filled), "-".repeat(BAR - filled), (int) (100 * shown));
    String line =
        bar + timeLeft().map(left -> NumberFormats.time(left) + " left  ").orElse("") + text;
    erase();
    err.print(line.substring(0, Math.min(line.length(), width - 1)));
    err.flush();
  }

  /** Returns the share of finished tasks in the stages that are running or waiting. */
  private double stagesDone() {
    Optional<SparkContext> context = platform.contextIfStarted();
    if (context.isEmpty()) {
      return 0;
    }
    SparkStatusTracker tracker = context.get().statusTracker();
    long all = 0;
    long done = 0;
    for (int job : tracker.getActiveJobIds()) {
      var info = tracker.getJobInfo(job);
      for (int id : info.isDefined() ? info.get().stageIds() : new int[0]) {
        var stage = tracker.getStageInfo(id);
        all += stage.isDefined() ? stage.get().numTasks() : 0;
        done += stage.isDefined() ? stage.get().numCompletedTasks() : 0;
      }
    }
    return all == 0 ? 0 : (double) done / all;
  }

  private void erase() {
    if (width > 0) {
      err.print("\r\u001b[K");
    }
  }

  @Override
  public synchronized void close() {
    painter.shutdownNow();
    text = "";
    erase();
    err.flush();
  }
}
