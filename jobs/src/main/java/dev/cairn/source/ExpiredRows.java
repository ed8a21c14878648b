package dev.cairn.source;

import dev.cairn.model.Retention;
import dev.cairn.plan.InputCheckpoint;
import dev.cairn.platform.Fallback;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.resolve.TimeSql;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the days that lost rows to a retention which counts from another time, as deliveries do
 * when orders expire by the day that they were placed.
 */
final class ExpiredRows {
  private ExpiredRows() {}

  /** Returns those of some days. It finds none where the rows that were seen cannot be read. */
  static DaySet droppedFrom(Sources sources, Facts facts, InputCheckpoint before, DaySet days) {
    Retention retention = facts.source().retention().orElseThrow();
    return retention
        .time()
        .filter(time -> !TimeSql.isDayOf(facts.time(), time))
        .flatMap(
            time -> Fallback.attemptOptional(() -> compare(sources, facts, time, before, days)))
        .orElse(DaySet.NONE);
  }

  private static Optional<DaySet> compare(
      Sources sources, Facts facts, String time, InputCheckpoint before, DaySet days) {
    OpenSource source = sources.open(facts.source());
    String expired =
        TimeSql.within(
            TimeSql.term(facts.source(), SourceExpression.time(time, Grain.DAY), sources),
            facts.source().retention().orElseThrow().expired(sources.warehouse().today()));
    DayScan scan = new DayScan(sources, facts);
    return new CheckpointedTables(source, before)
        .rows(sources.session())
        .map(old -> scan.rowCounts(old.where(expired), days))
        .map(
            had -> {
              Map<LocalDate, Long> left =
                  had.days().isEmpty()
                      ? Map.of()
                      : scan.rowCounts(source.rows().where(expired), had.days()).counts();
              return DaySet.of(
                  had.counts().entrySet().stream()
                      .filter(day -> left.getOrDefault(day.getKey(), 0L) < day.getValue())
                      .map(Map.Entry::getKey)
                      .toList());
            });
  }
}
