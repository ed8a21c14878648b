package dev.cairn.server;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Threads;
import dev.cairn.server.auth.User;
import dev.cairn.server.engine.Failure;
import dev.cairn.server.engine.Table;
import dev.cairn.server.live.Request;
import dev.cairn.server.sql.SqlState;
import dev.cairn.text.Json;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * A line in the log for each request, and the same as Prometheus metrics. No line has a client's
 * text, which may hold a password that was typed in the wrong place.
 */
public final class Monitor implements AutoCloseable {
  public static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

  private static final int MOST_PENDING = 100_000;
  private static final long FLUSH_MILLIS = 100;

  private final PrometheusRegistry registry = new PrometheusRegistry();
  private final Counter requests =
      Counter.builder()
          .name("cairn_requests")
          .help("Requests, by their way in and how they ended.")
          .labelNames("protocol", "outcome")
          .withoutExemplars()
          .register(registry);
  private final Histogram seconds =
      Histogram.builder()
          .name("cairn_request_seconds")
          .help("The time of a request, by whether it needed Spark.")
          .labelNames("protocol", "spark")
          .withoutExemplars()
          .classicOnly()
          .classicUpperBounds(0.001, 0.01, 0.1, 1, 10, 100)
          .register(registry);
  private final Counter dropped =
      Counter.builder()
          .name("cairn_log_lines_dropped")
          .help("Lines that the log did not take in time.")
          .withoutExemplars()
          .register(registry);

  /** A log that nobody reads must not hold up the answers. */
  private final BlockingQueue<String> pending = new ArrayBlockingQueue<>(MOST_PENDING);

  private final PrintWriter log;
  private final CountDownLatch closing = new CountDownLatch(1);
  private final CountDownLatch closed = new CountDownLatch(1);

  public Monitor(PrintWriter log) {
    this.log = log;
    gauge(
        "cairn_heap_bytes",
        "The heap that is in use, garbage included.",
        () -> (double) (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()));
    Threads.start("cairn-log", this::write);
  }

  public void gauge(String name, String help, DoubleSupplier value) {
    GaugeWithCallback.builder()
        .name(name)
        .help(help)
        .callback(callback -> callback.call(value.getAsDouble()))
        .register(registry);
  }

  public void line(String text) {
    if (!pending.offer(text)) {
      dropped.inc();
    }
  }

  /**
   * Does the work of a request, and records how it ended.
   *
   * @param what a few words of the server's own
   */
  public <T> T record(String protocol, String what, Request request, Supplier<T> work) {
    try {
      T result = work.get();
      end(
          protocol,
          what,
          request,
          "ok",
          result instanceof Table table
              ? " rows=" + table.rows().size() + " read=" + String.join(",", table.read())
              : "");
      return result;
    } catch (Exception | StackOverflowError | OutOfMemoryError | LinkageError e) {
      end(protocol, what, request, Failures.code(e).name(), details(e));
      throw e;
    }
  }

  /** Records a client that was not let in. {@code name} counts only if it is a user's. */
  public void turnedAway(String protocol, Optional<User> name, InetAddress from, Failure why) {
    requests.labelValues(protocol, why.code().name()).inc();
    line(
        "%s %s user=%s login %s from=%s"
            .formatted(
                Instant.now().truncatedTo(ChronoUnit.MILLIS),
                protocol,
                name.map(User::name).orElse("-"),
                why.code(),
                from.getHostAddress()));
  }

  private void end(String protocol, String what, Request request, String outcome, String more) {
    long nanos = System.nanoTime() - request.arrival();
    requests.labelValues(protocol, outcome).inc();
    seconds
        .labelValues(protocol, String.valueOf(request.usedSpark()))
        .observe((double) nanos / 1e9);
    line(
        Instant.ofEpochMilli(System.currentTimeMillis())
            + " "
            + protocol
            + " user="
            + request.user().name()
            + " "
            + what
            + " "
            + outcome
            + " micros="
            + nanos / 1000
            + more);
  }

  /** A client's own mistakes are for the client. */
  private static String details(Throwable failure) {
    Optional<UserError> known = Failures.explain(failure);
    if (known.isEmpty()) {
      return "\n" + ExceptionUtils.getStackTrace(failure).stripTrailing();
    }
    return SqlState.marks(known.get()) || known.get().code().kind() == ErrorCode.Kind.INVALID
        ? ""
        : " message=" + Json.write(known.get().getMessage());
  }

  public byte[] scrape() {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try {
      PrometheusTextFormatWriter.create().write(text, registry.scrape());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toByteArray();
  }

  private void write() {
    try {
      for (boolean last = false; !last; ) {
        last = closing.await(FLUSH_MILLIS, TimeUnit.MILLISECONDS);
        List<String> lines = new ArrayList<>();
        if (pending.drainTo(lines) > 0) {
          log.println(String.join("\n", lines));
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      closed.countDown();
    }
  }

  @Override
  public void close() {
    closing.countDown();
    try {
      var unused = closed.await(2, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
