package dev.cairn.catalog;

import dev.cairn.platform.FormatSetup;
import dev.cairn.platform.Session;
import dev.cairn.table.TableFormat;
import dev.cairn.table.TableScan;
import dev.cairn.table.WritableFormat;
import dev.cairn.table.delta.DeltaFormat;
import dev.cairn.table.delta.DeltaSetup;
import dev.cairn.table.iceberg.IcebergFormat;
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

  /** Returns the format of Cairn's own tables. */
  static WritableFormat own(Session session) {
    return new DeltaFormat(session);
  }

  /** Returns the formats that only sources may have. */
  static List<TableFormat> others(Session session) {
    return List.of(new IcebergFormat(session));
  }

  /** Returns the versioned table that a node of Spark's plan reads, if it is one. */
  public static Optional<TableScan> scanOf(Object node) {
    return DeltaFormat.scanOf(node).or(() -> IcebergFormat.scanOf(node));
  }
}
