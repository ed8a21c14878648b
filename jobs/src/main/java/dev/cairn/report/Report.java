package dev.cairn.report;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * All that the page shows, as plain data. Days and times are in ISO 8601.
 *
 * @param days how many of the latest days a calendar draws
 * @param changes the latest, newest first
 * @param runs newest first
 */
public record Report(
    String title,
    String written,
    String zone,
    String environment,
    int days,
    List<Node> nodes,
    List<Edge> edges,
    List<Section> sections,
    List<Change> changes,
    List<Run> runs) {

  /**
   * {@code kind} is {@code source}, {@code view} or {@code materialization}. Names are unique.
   * {@code problem} says why a source cannot be read, or is empty.
   */
  public record Node(String name, String kind, String detail, String problem) {}

  /** The node {@code to} reads the node {@code from}. */
  public record Edge(String from, String to) {}

  /**
   * A materialization or a stored view. {@code notes} are what needs attention. It is {@code
   * blocked} if the next run cannot bring it up to date, and has no tables if their state is
   * unknown.
   */
  public record Section(
      String name,
      String description,
      List<String> notes,
      boolean blocked,
      List<Table> tables,
      List<Series> series) {}

  /** {@code days} are in order, and do not overlap. */
  public record Table(String name, String detail, List<Days> days) {}

  /** Consecutive days, both ends included, that are in one state for one reason. */
  public record Days(String first, String last, State state, String reason) {}

  /** What a table knows of a day. */
  public enum State {
    FRESH,
    STALE,
    FROZEN,
    CLOSED,
    WAITING,
    MISSING;

    @JsonValue
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A metric by time alone. A period without a value has no point. */
  public record Series(
      String metric, String label, String description, String grain, List<Point> points) {}

  /** The value of the period that starts on {@code day}. */
  public record Point(String day, double value) {}

  /**
   * What one run did to one section. A count is null where the history has none, or the reader may
   * not see it.
   */
  public record Run(
      String id,
      String name,
      String who,
      String started,
      double seconds,
      String reasons,
      long days,
      @Nullable Long rowsRead,
      @Nullable Long bytesRead,
      @Nullable Long rowsWritten,
      String outcome,
      String message) {}

  /**
   * A published value that a run has changed. The dimensions and the values are JSON, or empty for
   * NULL.
   */
  public record Change(
      String run,
      String at,
      String table,
      String dimensions,
      String metric,
      String old,
      String now,
      String reason) {}
}
