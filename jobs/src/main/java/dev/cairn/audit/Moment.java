package dev.cairn.audit;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.graph.Graph;
import dev.cairn.store.ChangeRecord;
import dev.cairn.store.RecordedCommit;
import dev.cairn.time.Times;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A point in the history of the tables.
 *
 * @param run if the user named one, the point is just after it
 */
public record Moment(Instant at, Optional<String> run) {
  private static final Pattern RUN = Pattern.compile("\\d{8}-\\d{6}-\\w+");

  /**
   * Reads a run's id or a time.
   *
   * @param endOfDay whether a date stands for its last moment, and not its first
   */
  public static Moment parse(
      String option, String given, boolean endOfDay, Graph graph, Stream<ChangeRecord> records) {
    String text = given.strip();
    ZoneId zone = graph.warehouse().zone();
    if (!text.matches("\\d{4}-\\d.*|\\d{8}") || RUN.matcher(text).matches()) {
      return new Moment(endOf(option, text, graph, records), Optional.of(text));
    }
    if (Times.parse(option, text, zone).atZone(zone).toInstant().isAfter(Instant.now())) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT, "%s %s is still to come.".formatted(option, text));
    }
    LocalDateTime local =
        endOfDay ? Times.parseEnd(option, text, zone) : Times.parse(option, text, zone);
    // In the hour that the clocks repeat, only the offset that was written tells which is meant.
    Instant at =
        text.matches(".*:.*(Z|[-+]\\d\\d:\\d\\d)")
            ? Times.parse(option, text, ZoneOffset.UTC).toInstant(ZoneOffset.UTC)
            : local.atZone(zone).toInstant();
    return new Moment(at, Optional.empty());
  }

  private static Instant endOf(
      String option, String run, Graph graph, Stream<ChangeRecord> records) {
    return records
        .flatMap(record -> record.commits().stream())
        .filter(commit -> commit.run().equals(run))
        .map(RecordedCommit::at)
        .max(Comparator.naturalOrder())
        .or(() -> graph.store().history().endOf(run))
        .orElseThrow(
            () ->
                new UserError(
                    ErrorCode.RUN_NOT_FOUND,
                    "%s '%s' is neither a run nor a time. cairn history lists the runs that had work to do, and a time reads 2025-01-31 or 2025-01-31T13:00:00."
                        .formatted(option, run)));
  }

  /**
   * Returns the last entry up to here, or 0. A record that has the run goes by that, since clocks
   * differ.
   */
  long entryIn(List<RecordedCommit> commits) {
    return commits.stream()
        .filter(commit -> run.filter(commit.run()::equals).isPresent())
        .mapToLong(RecordedCommit::entry)
        .max()
        .orElseGet(
            () ->
                commits.stream()
                    .filter(commit -> !commit.at().isAfter(at))
                    .mapToLong(RecordedCommit::entry)
                    .max()
                    .orElse(0));
  }

  @Override
  public String toString() {
    return run.map("run %s"::formatted).orElse(at.truncatedTo(ChronoUnit.SECONDS).toString());
  }
}
