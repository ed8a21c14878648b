package dev.cairn.table.delta;

import dev.cairn.table.DataFile;
import dev.cairn.table.TableChange;
import dev.cairn.table.TableMetadata;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** A change of which the history gives only the operations. */
record NamedChange(DeltaTable table, NamedLog log, long from) implements TableChange {
  @Override
  public Dataset<Row> before() {
    return table.withPresentColumns(table.at(from));
  }

  @Override
  public Optional<List<DataFile>> files() {
    return Optional.empty();
  }

  @Override
  public boolean isEmpty() {
    return log.commits(from, log.latest()).stream().noneMatch(LogEntry::changesRows);
  }

  /**
   * A column that is dropped and added again looks the same, so comparing the rows has to find it.
   */
  @Override
  public boolean reshapes(Predicate<TableMetadata.Column> read) {
    return hasOtherColumns()
        && log.columns(from).stream()
            .filter(column -> !log.columns(log.latest()).contains(column))
            .anyMatch(read);
  }

  @Override
  public Optional<StructType> otherSchema() {
    return hasOtherColumns() ? Optional.of(table.at(from).schema()) : Optional.empty();
  }

  private boolean hasOtherColumns() {
    return log.commits(from, log.latest()).stream()
            .anyMatch(commit -> log.changesColumns(commit.version()))
        && !log.columns(from).equals(log.columns(log.latest()));
  }

  @Override
  public List<Supplier<Sides>> shortcuts(Optional<String> day, DaySet known) {
    List<Supplier<Sides>> ways = new ArrayList<>();
    if (log.onlyRowsChangedAfter(from)) {
      table.feedAfter(from).ifPresent(feed -> ways.add(() -> checked(feed).sides()));
    }
    if (log.onlyRowsChangedAfter(from) && log.filesShowChangesAfter(from)) {
      day.ifPresent(
          sql ->
              ways.add(() -> new FileSearch(new Sides(before(), table.rows()), sql).narrow(known)));
    }
    return ways;
  }

  /**
   * The feed believes what each commit says of itself. It lacks a write that claims to change no
   * row, and repeats the rows of a file that is added while it is live.
   */
  private ChangeFeed checked(ChangeFeed feed) {
    Map<Long, Long> gains = feed.gains();
    boolean hasEveryWrite =
        log.commits(from, log.latest()).stream()
            .filter(commit -> commit.operation().equals("WRITE"))
            .allMatch(commit -> gains.containsKey(commit.version()));
    long gained = gains.values().stream().mapToLong(rows -> rows).sum();
    if (!hasEveryWrite || gained != table.rows().count() - table.at(from).count()) {
      throw new IllegalStateException("The change data feed does not add up to the table");
    }
    return feed;
  }
}
