package dev.cairn.source;

import dev.cairn.model.Source;
import dev.cairn.platform.Memo;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.ForwardingRelations;
import dev.cairn.resolve.Join;
import dev.cairn.source.file.PinnedFiles;
import dev.cairn.table.DataFile;
import dev.cairn.table.VersionedTable;
import dev.cairn.time.DaySet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The same rows as {@link Sources} gives, for work that only scans them. A versioned table is read
 * straight from its files where that is quicker, so the plan does not show which table it is.
 */
public final class Scans extends ForwardingRelations {
  /** Up to this size, skipping files saves less than it costs. */
  private static final long SMALL_TABLE = 64L << 20;

  private final Sources sources;
  private final Memo<Facts, Optional<DayFiles>> dayFiles = new Memo<>();
  private final Memo<List<Object>, Dataset<Row>> rows = new Memo<>();

  Scans(Sources sources) {
    super(sources);
    this.sources = sources;
  }

  @Override
  public String of(Facts facts, DaySet days) {
    return sources.session().view(rows(facts, days));
  }

  @Override
  public String of(Join join) {
    return sources.session().view(rows(join.target()));
  }

  /**
   * Estimates what one scan of some days reads, which is more than their rows where files mix the
   * days.
   */
  public long bytes(Facts facts, DaySet days, DaySet withRows) {
    OpenSource source = sources.open(facts.source());
    if (!days.overlaps(withRows)) {
      return 0;
    }
    boolean readWhole =
        source
                .plain(PinnedTable.class)
                .filter(
                    table ->
                        table.metadata().partitionColumns().isEmpty()
                            && table.table().listing().isPresent())
                .isPresent()
            || source
                .plain(PinnedFiles.class)
                .filter(
                    files ->
                        files.stamps().keySet().stream()
                            .noneMatch(file -> file.getParent().getName().contains("=")))
                .isPresent();
    return dayFiles(facts)
        .map(files -> files.bytes(days))
        .orElseGet(
            () ->
                readWhole
                    ? source.bytes()
                    : source.bytes() / withRows.size() * days.intersect(withRows).size());
  }

  public Dataset<Row> rows(Source source) {
    return direct(source)
        .map(table -> rows.get(List.of(source.origin()), () -> table.scan(file -> true)))
        .orElseGet(sources.open(source)::rows);
  }

  /** Returns rows that include those of some days. */
  Dataset<Row> rows(Facts facts, DaySet days) {
    Source source = facts.source();
    Optional<VersionedTable> table = direct(source);
    if (table.isEmpty() || days.equals(DaySet.ALL)) {
      return rows(source);
    }
    return dayFiles(facts)
        .map(
            files ->
                rows.get(
                    List.of(facts, days),
                    () -> table.get().scan(file -> files.mayHold(file, days))))
        .orElseGet(
            () -> table.get().bytes() <= SMALL_TABLE ? rows(source) : sources.open(source).rows());
  }

  /**
   * Returns the rows of one file that may hold some days, if a scan of those days would read many.
   */
  Optional<Dataset<Row>> sample(Facts facts, DaySet days) {
    return direct(facts.source())
        .flatMap(
            table ->
                dayFiles(facts)
                    .filter(files -> files.bytes(days) > SMALL_TABLE)
                    .flatMap(
                        files ->
                            files.days().keySet().stream()
                                .filter(
                                    file -> files.mayHold(file, days) && file.deletions().isEmpty())
                                .max(Comparator.comparingLong(DataFile::size)))
                    .map(largest -> table.scan(largest::equals)));
  }

  private Optional<VersionedTable> direct(Source source) {
    return sources
        .open(source)
        .plain(PinnedTable.class)
        .map(PinnedTable::table)
        .filter(table -> sources.session().settings().tuned() && table.listing().isPresent());
  }

  private Optional<DayFiles> dayFiles(Facts facts) {
    return dayFiles.get(facts, () -> DayFiles.of(sources, facts));
  }
}
