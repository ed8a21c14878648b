package dev.cairn.audit;

import static dev.cairn.text.Sql.literal;
import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.catalog.Warehouse;
import dev.cairn.compute.ChangedCells;
import dev.cairn.compute.JsonValues;
import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.freshness.OutsideEdits;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.model.TableName;
import dev.cairn.platform.Session;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.TimeSql;
import dev.cairn.store.ChangeRecord;
import dev.cairn.store.RecordedCommit;
import dev.cairn.store.StoredTable;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A table of metrics as it was at one entry of its change record. Its rows are the present ones,
 * with the later commits undone.
 */
final class EarlierTable {
  private static final String NO_COLUMNS = "";

  private final Session session;
  private final MaterializationNode target;
  private final ChangeRecord record;
  private final RecordedCommit last;
  private final List<RecordedCommit> later;
  private final Optional<StoredTable> present;
  private final long position;

  /** {@code later} are the table's commits after {@code last} that have landed, oldest first. */
  EarlierTable(
      Session session,
      MaterializationNode target,
      ChangeRecord record,
      RecordedCommit last,
      List<RecordedCommit> later) {
    this.session = session;
    this.target = target;
    this.record = record;
    this.last = last;
    this.present = target.nodeStorage().open(last.name());
    this.position = RecordedCommit.positionOf(last.name(), present.map(StoredTable::anyLedger));
    this.later = withoutLost(later, position);
  }

  /** A commit that the table has lost again needs no undoing. */
  private static List<RecordedCommit> withoutLost(List<RecordedCommit> commits, long now) {
    Deque<RecordedCommit> kept = new ArrayDeque<>();
    long position = now;
    for (int i = commits.size() - 1; i >= 0; i--) {
      RecordedCommit commit = commits.get(i);
      // Every write that keeps no record leads to position 0, so that proves nothing.
      if (position == 0 || !commit.isMissingAt(position)) {
        kept.addFirst(commit);
        position = commit.details().previous();
      }
    }
    return List.copyOf(kept);
  }

  TableName name() {
    return last.name();
  }

  MaterializationNode target() {
    return target;
  }

  RecordedCommit.Contents contents() {
    return last.details().after();
  }

  /** Returns the days whose rows changed in a way that the record does not have. */
  DaySet unknown(Warehouse warehouse) {
    List<DaySet> unknown = new ArrayList<>();
    RecordedCommit.Details before = last.details();
    for (RecordedCommit commit : later) {
      RecordedCommit.Details next = commit.details();
      unknown.add(
          next.previous() == before.next()
              ? before.after().held().minus(next.held()).plus(next.unknown())
              : DaySet.ALL);
      before = next;
      if (next.replaced()) {
        return DaySet.union(unknown.stream());
      }
    }
    Optional<String> time =
        before.after().times().stream().findFirst().map(ResolvedQuery.TimeColumn::name);
    DaySet held = before.after().held();
    unknown.add(
        position != before.next()
            ? DaySet.ALL
            : present
                .map(
                    table ->
                        held.minus(table.anyLedger().held())
                            .plus(table.integrity().damagedDays(time))
                            .plus(table.anyLedger().stale().from(name().toString()).days())
                            .plus(
                                OutsideEdits.days(warehouse, target, table, time.map(Sql::quote))))
                .orElse(DaySet.ALL));
    return DaySet.union(unknown.stream());
  }

  /** Returns its rows on some days, none of which may be {@link #unknown}. */
  Dataset<Row> rows(DaySet days) {
    // A commit that replaced the table has recorded all that it had.
    int end =
        IntStream.range(0, later.size())
            .filter(i -> later.get(i).details().replaced())
            .map(i -> i + 1)
            .findFirst()
            .orElse(later.size());
    boolean restored = end > 0 && later.get(end - 1).details().replaced();
    String columns = restored ? NO_COLUMNS : present.orElseThrow().metadata().schemaJson();
    Dataset<Row> rows =
        restored
            ? session.spark().createDataFrame(List.<Row>of(), schemaOf(later.get(end - 1)))
            : contents().on(present.orElseThrow().files(), days);
    while (end > 0) {
      int start = end - 1;
      if (isPlain(later.get(start), columns)) {
        while (start > 0 && isPlain(later.get(start - 1), columns)) {
          start--;
        }
      }
      rows = undone(rows, later.subList(start, end), days);
      columns = later.get(start).details().columns();
      end = start;
    }
    return contents().on(rows, days);
  }

  /**
   * Commits that change no column and remove no day can be undone together: each value's first
   * change tells.
   */
  private static boolean isPlain(RecordedCommit commit, String columnsAfter) {
    RecordedCommit.Details details = commit.details();
    return details.columns().equals(columnsAfter)
        && details.renamed().isEmpty()
        && !details.replaced()
        && (details.after().times().isEmpty()
            || details.held().minus(details.after().held()).minus(details.unknown()).isEmpty());
  }

  private static StructType schemaOf(RecordedCommit commit) {
    return (StructType) DataType.fromJson(commit.details().columns());
  }

  private Dataset<Row> undone(Dataset<Row> after, List<RecordedCommit> commits, DaySet days) {
    RecordedCommit first = commits.get(0);
    StructType before = schemaOf(first);
    List<String> dimensions = contents().dimensions();
    List<String> metrics =
        Stream.of(before.fieldNames()).filter(name -> !dimensions.contains(name)).toList();
    List<String> firsts =
        new ArrayList<>(
            List.of(
                "min_by(change, entry) = %s AS inserted"
                    .formatted(literal(ChangedCells.INSERTED))));
    IntStream.range(0, metrics.size())
        .forEach(
            i ->
                firsts.add(
                    "min_by(array(old), IF(metric = %s, entry, NULL)) AS old%d"
                        .formatted(literal(metrics.get(i)), i)));
    Dataset<Row> changed =
        GroupBy.aggregate(
            record
                .rows()
                .where(
                    "`table` = %s AND entry BETWEEN %d AND %d AND change != %s AND (day IS NULL OR %s)"
                        .formatted(
                            literal(first.table()),
                            first.entry(),
                            commits.get(commits.size() - 1).entry(),
                            literal(ChangeRecord.COMMIT),
                            TimeSql.within("day", days))),
            List.of("dimensions"),
            firsts);

    Dataset<Row> inserted =
        changed.where("inserted").selectExpr(keyOf(after.schema()) + " AS __key");
    Dataset<Row> stayed =
        contents()
            .on(after, first.details().held())
            .join(inserted, functions.expr(sameKey()), "left_anti");
    Map<String, String> newNames =
        first.details().renamed().entrySet().stream()
            .collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey));
    Dataset<Row> typed =
        stayed.selectExpr(
            Stream.of(before.fields())
                .map(
                    field ->
                        "%s AS %s"
                            .formatted(
                                cast(
                                    after,
                                    newNames.getOrDefault(field.name(), field.name()),
                                    field.dataType()),
                                quote(field.name())))
                .toArray(String[]::new));

    Dataset<Row> old =
        changed.where("NOT inserted").selectExpr(keyOf(before) + " AS __key", "struct(*) AS __old");
    Stream<String> keys =
        dimensions.stream()
            .map(name -> "IF(__old IS NULL, %1$s, __key.%1$s) AS %1$s".formatted(quote(name)));
    Stream<String> values =
        IntStream.range(0, metrics.size())
            .mapToObj(
                i ->
                    "IF(__old.old%1$d IS NULL, %2$s, %3$s) AS %2$s"
                        .formatted(
                            i,
                            quote(metrics.get(i)),
                            JsonValues.read(
                                "__old.old" + i + "[0]", before.apply(metrics.get(i)).dataType())));
    return contents()
        .on(
            typed
                .join(old, functions.expr(sameKey()), "full")
                .selectExpr(Stream.concat(keys, values).toArray(String[]::new)),
            first.details().held());
  }

  private static String cast(Dataset<Row> rows, String column, DataType type) {
    if (!List.of(rows.columns()).contains(column)) {
      return "CAST(NULL AS %s)".formatted(type.sql());
    }
    DataType now = rows.schema().apply(column).dataType();
    if (now.catalogString().equals(type.catalogString())) {
      return quote(column);
    }
    // A value that its old type cannot hold has changed, and the record has the old one.
    boolean direct = Cast.canAnsiCast(now, type);
    return direct
        ? "try_cast(%s AS %s)".formatted(quote(column), type.sql())
        : "CAST(NULL AS %s)".formatted(type.sql());
  }

  private String keyOf(StructType columns) {
    List<String> dimensions = contents().dimensions();
    return dimensions.isEmpty()
        ? "TRUE"
        : JsonValues.read(
            "dimensions",
            new StructType(
                dimensions.stream()
                    .map(
                        name ->
                            DataTypes.createStructField(name, columns.apply(name).dataType(), true))
                    .toArray(StructField[]::new)));
  }

  private String sameKey() {
    return Stream.concat(
            Stream.of("TRUE"),
            contents().dimensions().stream()
                .map(name -> "%1$s <=> __key.%1$s".formatted(quote(name))))
        .collect(joining(" AND "));
  }
}
