package dev.cairn.graph;

import dev.cairn.model.Position;
import dev.cairn.model.TableName;
import dev.cairn.model.TableOptions;
import dev.cairn.store.NodeStorage;
import dev.cairn.time.DaySet;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** Something that a run can bring up to date: a materialization or a view. */
public sealed interface Node permits MaterializationNode, ViewNode {
  String name();

  NodeStorage nodeStorage();

  /** Returns where its days begin. All work on its tables is done in this zone. */
  default ZoneId zone() {
    return nodeStorage().warehouse().zone();
  }

  /**
   * Returns the days in another zone that share any moment with some of its own. Zones are up to 26
   * hours apart.
   */
  default DaySet overlapping(DaySet days, ZoneId other) {
    return zone().equals(other)
        ? days
        : days.stretch(day -> day.minusDays(2), day -> day.plusDays(2));
  }

  Position position();

  Optional<String> description();

  TableOptions options();

  /**
   * Returns {@link GraphOutline#METRICS} for a materialization, and otherwise how the view is kept.
   */
  String kind();

  /** Returns whether its rows are kept in tables. */
  boolean stored();

  /** Returns the tables that others may read of it. */
  List<TableName> tables();

  /** Returns the column by which the days of one of its tables are replaced. */
  Optional<String> dayColumn(TableName table);
}
