package dev.cairn.source;

import static java.util.Objects.requireNonNull;

import dev.cairn.lake.Engine;
import dev.cairn.lake.Failures;
import dev.cairn.lake.Lazy;
import dev.cairn.model.Source;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A source whose tables and files are pinned. A plain table is the case with one part and no SQL.
 */
final class OpenSource {
  /** Starts the end of a version that is no part's. */
  static final String REMARK = ";";

  private final Engine engine;
  private final Source source;
  private final List<Stored> parts;
  private final Optional<Query> query;
  private final Lazy<Dataset<Row>> rows = new Lazy<>(this::read);
  private final Lazy<String> view = new Lazy<>(this::createView);

  private volatile Optional<Dataset<Row>> held = Optional.empty();

  /** SQL, and the part behind each table that it names. */
  record Query(ParsedSql sql, Map<ParsedSql.Mention, Stored> parts) {}

  OpenSource(Engine engine, Source source, Stored stored) {
    this(engine, source, List.of(stored), Optional.empty());
  }

  OpenSource(Engine engine, Source source, Query query) {
    this(engine, source, query.parts().values().stream().distinct().toList(), Optional.of(query));
  }

  private OpenSource(Engine engine, Source source, List<Stored> parts, Optional<Query> query) {
    this.engine = engine;
    this.source = source;
    this.parts = parts;
    this.query = query;
  }

  List<Stored> parts() {
    return parts;
  }

  /** Returns the one part, if the source is just that and of this kind. */
  <T extends Stored> Optional<T> plain(Class<T> kind) {
    return query.isPresent()
        ? Optional.empty()
        : Optional.of(parts.get(0)).filter(kind::isInstance).map(kind::cast);
  }

  /**
   * Returns the parts' versions, separated by commas, if they all have one. A version is stored
   * only for SQL that is repeatable, so where that takes analysis, it ends by saying so.
   */
  Optional<String> version() {
    List<String> versions = parts.stream().flatMap(part -> part.version().stream()).toList();
    boolean subtle =
        query.filter(known -> Repeatability.dependsOnTypes(known.sql().text())).isPresent();
    return versions.size() == parts.size()
        ? Optional.of(String.join(",", versions) + (subtle ? REMARK + "analysed" : ""))
        : Optional.empty();
  }

  /** Returns whether the same {@link #version} always means the same rows. */
  boolean inspectable() {
    return version().isPresent()
        && query.map(known -> new Repeatability(engine, known.sql(), rows).holds()).orElse(true);
  }

  long bytes() {
    return parts.stream().mapToLong(Stored::bytes).sum();
  }

  /**
   * Holds on to rows that have no version, so that all reads in this run see the same ones.
   *
   * @param writes whether the command may write a table for that
   */
  synchronized void hold(boolean writes) {
    if (held.isEmpty()) {
      Dataset<Row> kept = writes ? engine.scratch().keep(rows()) : engine.scratch().cache(rows());
      held = Optional.of(kept);
      view.ifComputed().ifPresent(kept::createOrReplaceTempView);
    }
  }

  Dataset<Row> rows() {
    return held.orElseGet(rows);
  }

  String view() {
    return view.get();
  }

  /** Returns what the source would hold if each part were the view that {@code viewOf} names. */
  Dataset<Row> rowsFrom(Function<Stored, String> viewOf) {
    return query
        .map(
            known ->
                engine
                    .spark()
                    .sql(known.sql().replaceTables(mention -> replacement(known, mention, viewOf))))
        .orElseGet(() -> engine.spark().table(viewOf.apply(parts.get(0))));
  }

  /** Runs Spark work on this source. A failure names it. */
  <T> T reading(Supplier<T> work) {
    return Failures.during(
        "%s: Source '%s' cannot be read".formatted(source.position(), source.name()), work);
  }

  private String replacement(
      Query known, ParsedSql.Mention mention, Function<Stored, String> viewOf) {
    Stored part = requireNonNull(known.parts().get(mention));
    return mention.timeTravel() && part instanceof StoredDelta delta
        ? delta.log().sql()
        : viewOf.apply(part);
  }

  private Dataset<Row> read() {
    return reading(
        () -> query.isEmpty() ? parts.get(0).rows() : rowsFrom(part -> engine.view(part.rows())));
  }

  private String createView() {
    return engine.view(rows());
  }
}
