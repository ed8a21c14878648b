package dev.cairn.catalog;

import dev.cairn.platform.FormatSetup;
import dev.cairn.platform.Session;
import dev.cairn.table.TableFormat;
import dev.cairn.table.TableScan;
import dev.cairn.table.delta.DeltaFormat;
import dev.cairn.table.delta.DeltaSetup;
import java.util.List;
import java.util.Optional;

/**
 * The one list of the formats of versioned tables. No other class outside a format's package names
 * one.
 */
public final class TableFormats {
  private TableFormats() {}

  /** Returns what the format of Cairn's own tables needs of Spark. */
  public static FormatSetup setup() {
    return new DeltaSetup();
  }

  /** Returns the formats that sources may have. The first is that of Cairn's own tables. */
  static List<TableFormat> all(Session session) {
    return List.of(new DeltaFormat(session));
  }

  /** Returns the versioned table behind the file index of a relation in Spark's plan. */
  public static Optional<TableScan> scanOf(Object index) {
    return DeltaFormat.scanOf(index);
  }
}
