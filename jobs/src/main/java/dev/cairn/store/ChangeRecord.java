package dev.cairn.store;

import static dev.cairn.text.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import dev.cairn.plan.TableNames;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Memo;
import dev.cairn.text.Json;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;

/**
 * A materialization's table of changes, as it was when it was opened. It has a row for each value
 * that a run changed, and one for each commit: see {@code docs/storage.md}.
 */
public final class ChangeRecord {
  public static final StructType COLUMNS =
      StructType.fromDDL(
          "entry BIGINT, run STRING, `at` TIMESTAMP, `table` STRING, change STRING, day DATE, dimensions STRING, metric STRING, old STRING, new STRING, reason STRING, sources ARRAY<STRING>, details STRING");

  /** The value of {@code change} in the row of a {@link RecordedCommit}. */
  public static final String COMMIT = "commit";

  private final NodeStorage nodeStorage;
  private final TableName name;
  private final Optional<StoredTable> table;
  private final Lazy<List<RecordedCommit>> commits = new Lazy<>(this::readCommits);

  /** Refuses a record whose log cannot be read, since nothing could make it again. */
  public ChangeRecord(NodeStorage nodeStorage) {
    this.nodeStorage = nodeStorage;
    this.name = TableNames.changes(nodeStorage.wide());
    this.table = nodeStorage.open(name);
    if (table.isEmpty() && nodeStorage.isWreck(name)) {
      throw damaged();
    }
  }

  public TableName name() {
    return name;
  }

  public Optional<StoredTable> table() {
    return table;
  }

  /** Returns all its rows, those of commits that failed included. */
  public Dataset<Row> rows() {
    if (table.filter(found -> !found.integrity().damagedFiles().isEmpty()).isPresent()) {
      throw damaged();
    }
    return table
        .map(StoredTable::files)
        .orElseGet(
            () ->
                nodeStorage.warehouse().session().spark().createDataFrame(List.<Row>of(), COLUMNS));
  }

  /** Returns all the commits that it names, oldest first. */
  public List<RecordedCommit> commits() {
    return commits.get();
  }

  /** Returns each table's last commit, by {@link RecordedCommit#keyOf}. */
  public Map<String, RecordedCommit> lastCommits() {
    Map<String, RecordedCommit> last = new TreeMap<>();
    commits().forEach(commit -> last.put(RecordedCommit.keyOf(commit.name()), commit));
    return last;
  }

  /**
   * Returns the commits that a run recorded and did not get to make. One that was made and then
   * lost, or undone by a RESTORE, leaves its table at the same position, so the history tells them
   * apart.
   */
  public List<RecordedCommit> failed(ToLongFunction<TableName> position) {
    Memo<String, Boolean> completed = new Memo<>();
    return lastCommits().values().stream()
        .filter(commit -> commit.isMissingAt(position.applyAsLong(commit.name())))
        .filter(
            commit ->
                !completed.get(
                    commit.run(),
                    () ->
                        nodeStorage
                            .history()
                            .completed(commit.run(), nodeStorage.owner().materialization())))
        .toList();
  }

  /** Returns where one of the materialization's tables is now. */
  public long positionOf(TableName other) {
    return RecordedCommit.positionOf(other, nodeStorage.open(other).map(StoredTable::anyLedger));
  }

  /** Returns a condition for the rows of some commits. */
  public static String rowsOf(Collection<RecordedCommit> some) {
    return Stream.concat(
            Stream.of("FALSE"),
            some.stream()
                .map(
                    commit ->
                        "(entry = %d AND `table` = %s)"
                            .formatted(commit.entry(), literal(commit.table()))))
        .collect(joining(" OR ", "(", ")"));
  }

  /** Returns the row that stands for a commit. */
  public static Row rowOf(RecordedCommit commit) {
    Object[] values = new Object[COLUMNS.size()];
    values[0] = commit.entry();
    values[1] = commit.run();
    values[2] = commit.at();
    values[3] = commit.table();
    values[4] = COMMIT;
    values[values.length - 1] = Json.write(commit.details());
    return RowFactory.create(values);
  }

  private List<RecordedCommit> readCommits() {
    return table.isEmpty()
        ? List.of()
        : rows()
            .where("change = " + literal(COMMIT))
            .selectExpr("entry", "run", "`at`", "`table`", "details")
            .collectAsList()
            .stream()
            .map(
                row ->
                    new RecordedCommit(
                        row.getLong(0),
                        row.getString(1),
                        row.getInstant(2),
                        row.getString(3),
                        Json.read(row.getString(4), RecordedCommit.Details.class)))
            .sorted(Comparator.comparingLong(RecordedCommit::entry))
            .toList();
  }

  private UserError damaged() {
    return new UserError(
        ErrorCode.DAMAGED_FILE,
        "The change record %s has a lost or damaged file, and nothing can make it again. Restore the file, or drop that table to start the record anew."
            .formatted(name));
  }
}
