package dev.cairn.store;

import static dev.cairn.text.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.cairn.catalog.SystemTable;
import dev.cairn.catalog.Warehouse;
import dev.cairn.model.TableName;
import dev.cairn.plan.PlanRequest;
import dev.cairn.plan.Reason;
import dev.cairn.table.TableEditor;
import dev.cairn.table.VersionedTable;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** The table of runs, {@code cairn_runs} in Cairn's schema. Rows are only ever added. */
public final class History {
  /** What stands in a message in the place of a key that was forgotten. */
  public static final String REDACTED = "<forgotten>";

  /** The outcome of a run that did all its work. */
  public static final String DONE = "done";

  private static final String COLUMNS =
      "run STRING, materialization STRING, who STRING, environment STRING, started TIMESTAMP, seconds DOUBLE,"
          + " start_day DATE, end_day DATE, reasons STRING, days BIGINT, rows BIGINT, bytes_read BIGINT, outcome STRING, message STRING, rows_read BIGINT";

  private final Store store;
  private final Warehouse warehouse;
  private final SystemTable table;

  /** What one run did to one materialization. A detached run has a row when it starts, too. */
  public record Entry(
      RunId run,
      String materialization,
      Instant started,
      Duration took,
      PlanRequest request,
      List<Reason> reasons,
      long days,
      long rows,
      long bytes,
      long rowsRead,
      String outcome,
      String message) {
    public static Entry running(RunId run, String name, Instant started, PlanRequest request) {
      return new Entry(
          run, name, started, Duration.ZERO, request, List.of(), 0, 0, 0, 0, "running", "");
    }
  }

  History(Store store, List<String> schema) {
    this.store = store;
    this.warehouse = store.warehouse();
    this.table =
        new SystemTable(warehouse, new TableName(List.of("cairn_runs")).orIn(schema), "runs");
  }

  public void add(List<Entry> entries) {
    new WriteAccessCheck(store, table.name()).checkUnlocked();
    repair();
    Dataset<Row> rows =
        warehouse
            .session()
            .spark()
            .createDataFrame(entries.stream().map(this::row).toList(), StructType.fromDDL(COLUMNS))
            .coalesce(1);
    Optional<VersionedTable> found = table.open();
    // A commit can land and throw, which looks like a rival's creation of the table.
    if (found.isEmpty()
        && (table.create("", "SELECT * FROM " + warehouse.session().view(rows)) || has(entries))) {
      return;
    }
    try {
      found.or(table::open).orElseThrow().edit().append(rows);
    } catch (Exception e) {
      if (!has(entries)) {
        throw e;
      }
    }
  }

  /** Returns whether these entries are there. They are of one commit, so the first tells. */
  private boolean has(List<Entry> entries) {
    return entries.stream()
        .limit(1)
        .allMatch(
            entry ->
                !runs()
                    .where(functions.col("run").equalTo(entry.run().id()))
                    .where(functions.col("outcome").equalTo(entry.outcome()))
                    .isEmpty());
  }

  /** Returns the latest row of each run and materialization, newest first. */
  public Dataset<Row> runs() {
    return HistoryRepair.of(table)
        .map(left -> left.rows(StructType.fromDDL(COLUMNS)))
        .or(() -> table.open().map(VersionedTable::rows))
        .orElseGet(
            () ->
                warehouse
                    .session()
                    .spark()
                    .createDataFrame(List.<Row>of(), StructType.fromDDL(COLUMNS)))
        .selectExpr(
            "*",
            "row_number() OVER (PARTITION BY run, materialization ORDER BY outcome = 'running') AS rank")
        .where("rank = 1")
        .drop("rank")
        .orderBy(functions.desc("started"), functions.asc("materialization"));
  }

  /** Returns each materialization's newest run. */
  public Dataset<Row> lastRuns() {
    return runs()
        .selectExpr(
            "*", "row_number() OVER (PARTITION BY materialization ORDER BY started DESC) AS rank")
        .where("rank = 1")
        .drop("rank");
  }

  /** Returns whether a run is known to have done all its work on a materialization. */
  boolean completed(String run, String materialization) {
    return !runs()
        .where(functions.col("run").equalTo(run))
        .where(
            functions
                .lower(functions.col("materialization"))
                .equalTo(materialization.toLowerCase(Locale.ROOT)))
        .where(functions.col("outcome").equalTo(DONE))
        .isEmpty();
  }

  /** Returns when a run ended, if it is there. */
  public Optional<Instant> endOf(String run) {
    return runs()
        .where(functions.col("run").equalTo(run))
        .select("started", "seconds")
        .collectAsList()
        .stream()
        .map(row -> row.getInstant(0).plusMillis(Math.round(row.getDouble(1) * 1000)))
        .max(Comparator.naturalOrder());
  }

  public boolean exists() {
    return table.open().isPresent();
  }

  public TableName name() {
    return table.name();
  }

  /**
   * Makes the table if it is not there, which marks a sandbox as one before anything else is
   * written.
   */
  public void create() {
    if (!exists()) {
      new WriteAccessCheck(store, table.name()).checkUnlocked();
      table.create(
          "",
          "SELECT * FROM "
              + warehouse
                  .session()
                  .view(
                      warehouse
                          .session()
                          .spark()
                          .createDataFrame(List.<Row>of(), StructType.fromDDL(COLUMNS))));
    }
  }

  /**
   * Takes what matches a pattern out of the messages and their old versions. Returns how many had
   * any, or nothing if the old versions are out of reach.
   */
  public OptionalLong redact(String pattern) {
    Optional<VersionedTable> found = table.open();
    long matching =
        found
            .map(runs -> runs.rows().where("message RLIKE " + literal(pattern)).count())
            .orElse(0L);
    if (matching > 0) {
      found
          .get()
          .edit()
          .replaceRows(
              found
                  .get()
                  .rows()
                  .withColumn(
                      "message",
                      functions.regexp_replace(functions.col("message"), pattern, REDACTED)));
    }
    // A call that was cut short has left its old versions behind.
    if (found.isEmpty()
        || found
            .get()
            .reopen()
            .rows()
            .where("contains(message, %s)".formatted(literal(REDACTED)))
            .isEmpty()) {
      return OptionalLong.of(0);
    }
    Map<String, String> properties = found.get().metadata().properties();
    found.get().reopen().edit().prepareToPurge();
    return found.get().reopen().edit().purge(properties, Optional.empty())
        ? OptionalLong.of(matching)
        : OptionalLong.empty();
  }

  /** Merges its many small files. */
  public void compact() {
    if (exists()) {
      repair();
      TableEditor editor = table.open().orElseThrow().edit();
      editor.compact(List.of());
      editor.vacuum();
    }
  }

  private void repair() {
    HistoryRepair.of(table).ifPresent(left -> left.run(StructType.fromDDL(COLUMNS)));
  }

  private Row row(Entry entry) {
    return RowFactory.create(
        entry.run().id(),
        entry.materialization(),
        RunId.who(),
        warehouse.settings().environment(),
        entry.started().truncatedTo(ChronoUnit.MILLIS),
        entry.took().toMillis() / 1000.0,
        entry.request().start().orElse(null),
        entry.request().end().orElse(null),
        entry.reasons().stream().map(Reason::label).collect(joining(", ")),
        entry.days(),
        entry.rows(),
        entry.bytes(),
        entry.outcome(),
        warehouse.settings().secrets().redact(entry.message()),
        entry.rowsRead() == 0 && entry.days() > 0 ? null : entry.rowsRead());
  }
}
