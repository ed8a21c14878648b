package dev.cairn.lineage;

import dev.cairn.config.Settings;
import dev.cairn.platform.Failures;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Sends OpenLineage events if {@code cairn.openlineage} names a transport. Otherwise it loads
 * nothing and asks for no job. An event that cannot be sent is a warning, never a failed run.
 */
public final class Lineage implements AutoCloseable {
  private final Optional<Events> events;
  private final Settings settings;
  private final Consumer<String> warnings;

  /** Refuses a transport that is misconfigured. */
  public Lineage(Settings settings, Consumer<String> warnings) {
    Map<String, String> transport = settings.section("openlineage");
    this.events =
        transport.isEmpty()
            ? Optional.empty()
            : Optional.of(new Events(transport, "cairn-" + settings.environment()));
    this.settings = settings;
    this.warnings = warnings;
  }

  public void started(Supplier<JobRun> job) {
    send(to -> to.started(job.get()));
  }

  /** {@code rows} gives how many were written to each output. */
  public void completed(Supplier<JobRun> job, Supplier<Map<Asset, Long>> rows) {
    send(to -> to.completed(job.get(), rows.get()));
  }

  public void failed(Supplier<JobRun> job, Throwable failure) {
    send(to -> to.failed(job.get(), describe(failure)));
  }

  @Override
  public void close() {
    send(Events::close);
  }

  private void send(Consumer<Events> event) {
    try {
      events.ifPresent(event);
    } catch (Exception e) {
      warnings.accept("Warning: an OpenLineage event was not sent. " + describe(e));
    }
  }

  private String describe(Throwable failure) {
    String text = settings.secrets().redact(Failures.message(failure));
    return Events.withoutCredentials(text, settings.section("openlineage"));
  }
}
