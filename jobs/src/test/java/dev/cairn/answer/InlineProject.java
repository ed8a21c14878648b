package dev.cairn.answer;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.cairn.Lakehouse;
import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import dev.cairn.model.LocatedText;
import dev.cairn.model.MetricQuery;
import dev.cairn.model.Position;
import dev.cairn.model.Source;
import dev.cairn.resolve.Resolver;
import dev.cairn.resolve.SourceRelations;
import dev.cairn.resolve.TimeRange;
import dev.cairn.source.sql.Repeatability;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Definitions over tables that are written out as SQL, which answers in a fraction of the time that
 * Delta tables take.
 *
 * @param tables what follows FROM, by source
 */
record InlineProject(String definitions, Map<String, String> tables) implements SourceRelations {
  private static final SparkSession SPARK = Lakehouse.spark().newSession();

  static {
    SPARK.conf().set("spark.sql.ansi.enabled", true);
    SPARK.conf().set("spark.sql.adaptive.enabled", false);
    SPARK.conf().set("spark.sql.shuffle.partitions", 1);
  }

  Resolver resolver() {
    return new Resolver(Definitions.read(List.of(new DefinitionFile("a.yml", definitions)), "s"));
  }

  /**
   * Returns the sorted rows of a query, as in {@code 2024-01-01,3 2024-01-02,null}.
   *
   * @param range {@code first..last}, where either day may be left out
   */
  String query(String metrics, @Nullable String groupBy, @Nullable String range, String... where) {
    List<Optional<LocalDate>> ends =
        Stream.of((range == null ? ".." : range).split("\\.\\.", -1))
            .map(day -> Optional.of(day).filter(text -> !text.isEmpty()).map(LocalDate::parse))
            .toList();
    MetricQuery query =
        new MetricQuery(
            names(metrics), names(groupBy), mentions(where), List.of(), Optional.empty());
    TimeRange times =
        new TimeRange(
            ends.get(0).map(LocalDate::atStartOfDay), ends.get(1).map(LocalDate::atStartOfDay));
    return run(resolver().question(query, times).sql(this))
        .map(row -> row.mkString(","))
        .sorted()
        .collect(joining(" "));
  }

  @Override
  public String of(Source source) {
    return "(SELECT * FROM " + requireNonNull(tables.get(source.name())) + ")";
  }

  @Override
  public boolean decidesAlike(String filter) {
    return !Repeatability.usesChance(filter);
  }

  @Override
  public TimeType timeType(Source source, String expr) {
    return TimeType.TEXT;
  }

  @Override
  public DaySet days(Source source, UnaryOperator<String> query) {
    return DaySet.union(
        run(query.apply(of(source)))
            .filter(row -> !row.anyNull())
            .map(row -> DaySet.between(row.getLocalDate(0), row.getLocalDate(1))));
  }

  private static Stream<Row> run(String sql) {
    return SPARK.sql(sql).collectAsList().stream();
  }

  private static List<LocatedText> names(@Nullable String list) {
    return list == null || list.isEmpty() ? List.of() : mentions(list.split(",", -1));
  }

  private static List<LocatedText> mentions(String... texts) {
    return Stream.of(texts).map(text -> new LocatedText(text, Position.NOWHERE)).toList();
  }
}
