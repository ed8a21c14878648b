package dev.cairn.server.sql;

import dev.cairn.error.UserError;
import dev.cairn.model.LocatedText;
import dev.cairn.text.Spelling;
import dev.cairn.time.Grain;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * Metrics and dimensions as the columns of one table.
 *
 * @param stored whether it is a materialization's, whose rows are the groups by all its dimensions
 * @param filters the materialization's own, which hold for every query of it
 * @param zone the materialization's own, if it has one
 */
public record VirtualTable(
    String name,
    String description,
    boolean stored,
    List<LocatedText> filters,
    Optional<ZoneId> zone,
    List<Column> columns) {
  public static final String DATABASE = "cairn";
  public static final String SCHEMA = "metrics";
  public static final String ALL = "all_metrics";

  /** {@code value} is a dimension or a metric. */
  public record Column(String name, String description, Expr value) {}

  /** The tables that one user sees. */
  public interface Schema {
    Collection<String> names();

    /** Takes a name in any letter case. */
    Optional<VirtualTable> table(String name);

    /** Returns the finest grain of a metric's time. */
    Grain grain(String metric);

    /** Returns the grain that the word "week" stands for. */
    Grain week();

    /** Returns whether a metric exists, but the user's row filter cannot apply to it. */
    boolean withholds(String metric);

    private boolean isShown(String name) {
      try {
        return table(name).isPresent();
      } catch (UserError e) {
        return false;
      }
    }

    default UserError unknown(String table) {
      return SqlState.UNKNOWN_TABLE.error(
          "There is no table '%s' among the metrics.%s"
              .formatted(
                  table,
                  Spelling.hint(
                      table,
                      names().stream()
                          .filter(own -> isShown(own))
                          .map(own -> SCHEMA + "." + own)
                          .toList())));
    }
  }
}
