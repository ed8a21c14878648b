package dev.cairn.rewrite;

import static dev.cairn.text.Sql.quote;

import dev.cairn.catalog.Catalog;
import dev.cairn.catalog.TableFormats;
import dev.cairn.catalyst.Plans;
import dev.cairn.model.Origin;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.platform.Memo;
import dev.cairn.source.Sources;
import dev.cairn.table.TableScan;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Recognizes the project's tables in a plan. */
public final class TableRecognizer {
  private final Sources sources;
  private final Memo<TableName, Optional<Path>> addresses = new Memo<>();

  TableRecognizer(Sources sources) {
    this.sources = sources;
  }

  /** Returns the address of the versioned table that a node reads, at any version. */
  public static Optional<Path> address(LogicalPlan node) {
    return scan(node).map(TableScan::address);
  }

  /** Returns whether a node is the whole of a versioned table at its latest version. */
  static boolean isLatest(LogicalPlan node) {
    return !node.isStreaming() && scan(node).filter(TableScan::wholeAndLatest).isPresent();
  }

  /** Returns the last part of the name that such a node may go by. */
  static Stream<String> names(LogicalPlan node) {
    return scan(node).stream()
        .flatMap(table -> table.names().stream())
        .map(name -> name.toLowerCase(Locale.ROOT));
  }

  private static Optional<TableScan> scan(LogicalPlan node) {
    return TableFormats.scanOf(node);
  }

  /** Returns whether a node is just the table of a source. */
  boolean is(LogicalPlan node, Source source) {
    return source.origin() instanceof Origin.Table table && is(node, table.name());
  }

  boolean is(LogicalPlan node, TableName table) {
    return isLatest(node)
        && names(node).anyMatch(table.table()::equalsIgnoreCase)
        && addresses
            .get(
                table,
                () ->
                    sources
                        .warehouse()
                        .findSource(table)
                        .flatMap(Catalog.Entry::address)
                        .map(sources.warehouse().storage()::qualify))
            .equals(address(node).map(sources.warehouse().storage()::qualify));
  }

  /** Returns a source at the version that freshness was judged by, under a node's own columns. */
  LogicalPlan pinned(LogicalPlan node, Source source, String condition) {
    List<Attribute> columns = Plans.output(node);
    LogicalPlan rows =
        Plans.of(
            sources
                .session()
                .spark()
                .table(sources.of(source))
                .where(condition)
                .selectExpr(
                    columns.stream().map(column -> quote(column.name())).toArray(String[]::new)));
    return Plans.renamed(Plans.output(rows), columns, rows);
  }
}
