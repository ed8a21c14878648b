package dev.cairn.bigquery;

import dev.cairn.catalyst.Plans;
import dev.cairn.platform.GivenTable;
import dev.cairn.platform.Session;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownFilters;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * The connector's table, less the filters that it writes wrongly. It turns a search for some text
 * into LIKE, and escapes nothing but quotes. Spark applies those filters itself.
 */
@SuppressWarnings("deprecation") // Spark 3.5 still requires schema().
record SafeFilters(
    SupportsRead table, CaseInsensitiveStringMap options, String name, StructType schema)
    implements SupportsRead {
  private static final Pattern UNSAFE =
      Pattern.compile("String(StartsWith|EndsWith|Contains)\\(|[\\\\\\n\\r]");

  /**
   * Returns the same rows as the connector has given. Where their plan is hidden or is no scan of
   * its table, Spark keeps every filter on text.
   */
  static Dataset<Row> around(Session session, Dataset<Row> rows) {
    return session.capabilities().sparkInternals()
            && Plans.of(rows) instanceof DataSourceV2Relation relation
            && relation.table() instanceof SupportsRead table
        ? GivenTable.read(
            session,
            new SafeFilters(table, relation.options(), table.name(), rows.schema()),
            Map.of())
        : TextFilters.keptInSpark(rows);
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap unused) {
    return new Builder(table.newScanBuilder(options));
  }

  private record Builder(ScanBuilder scan)
      implements SupportsPushDownFilters, SupportsPushDownRequiredColumns {
    @Override
    public Filter[] pushFilters(Filter[] filters) {
      Predicate<Filter> unsafe = filter -> UNSAFE.matcher(filter.toString()).find();
      Filter[] left =
          ((SupportsPushDownFilters) scan)
              .pushFilters(Stream.of(filters).filter(unsafe.negate()).toArray(Filter[]::new));
      return Stream.concat(Stream.of(left), Stream.of(filters).filter(unsafe))
          .toArray(Filter[]::new);
    }

    @Override
    public Filter[] pushedFilters() {
      return ((SupportsPushDownFilters) scan).pushedFilters();
    }

    @Override
    public void pruneColumns(StructType columns) {
      ((SupportsPushDownRequiredColumns) scan).pruneColumns(columns);
    }

    @Override
    public Scan build() {
      return scan.build();
    }
  }
}
