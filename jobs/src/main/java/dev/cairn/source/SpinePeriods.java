package dev.cairn.source;

import dev.cairn.lake.Failures;
import dev.cairn.lake.Memo;
import dev.cairn.model.Source;
import dev.cairn.plan.CustomPeriods;
import dev.cairn.resolve.CustomGrain;
import dev.cairn.text.Hashes;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Optional;

/**
 * Reads the periods of custom grains from their spines. They are recorded for each version of a
 * spine, so that a run with nothing to do needs no Spark.
 */
public final class SpinePeriods implements CustomPeriods {
  record Listed(List<DaySet> periods) {}

  private final Sources sources;
  private final Records records;
  private final Memo<String, List<DaySet>> known = new Memo<>();

  public SpinePeriods(Sources sources, Records records) {
    this.sources = sources;
    this.records = records;
  }

  @Override
  public List<DaySet> of(CustomGrain grain) {
    return known.get(
        grain.hash(),
        () ->
            name(grain)
                .map(name -> records.findOrKeep(name, Listed.class, () -> read(grain)))
                .orElseGet(() -> read(grain))
                .periods());
  }

  /** Returns whether a grain's periods can be had without reading its spine. */
  public boolean isRecorded(CustomGrain grain) {
    return name(grain).flatMap(name -> records.find(name, Listed.class)).isPresent();
  }

  private Optional<String> name(CustomGrain grain) {
    String zone = sources.engine().settings().zone().getId();
    return sources
        .version(grain.spine())
        .map(version -> Hashes.of("periods", grain.hash(), zone, version));
  }

  private Listed read(CustomGrain grain) {
    Source spine = grain.spine();
    String sql = grain.periodsSql(sources.of(spine), sources);
    return new Listed(
        Failures.during(
                "%s: The periods of source '%s' cannot be read"
                    .formatted(spine.position(), spine.name()),
                () -> sources.engine().spark().sql(sql).collectAsList())
            .stream()
            .map(row -> grain.period(row.getLocalDate(0), row.getLocalDate(1)))
            .toList());
  }
}
