package dev.cairn.source;

import dev.cairn.catalog.TemporaryRows;
import dev.cairn.catalog.Warehouse;
import dev.cairn.model.Source;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Lazy;
import dev.cairn.source.sql.Repeatability;
import dev.cairn.table.VersionedTable;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A source whose tables and files are pinned. Each of those is a part, and a plain table is one
 * part without SQL.
 */
final class OpenSource {
  /** Separates the parts' versions from a remark that follows them. */
  static final String REMARK = ";";

  private static final Pattern VIEWS = Pattern.compile(REMARK + "views\\w+");

  private final Warehouse warehouse;
  private final Source source;
  private final List<PinnedInput> parts;
  private final Optional<PinnedQuery> query;
  private final Lazy<Dataset<Row>> rows = new Lazy<>(this::read);
  private final Lazy<String> view = new Lazy<>(this::createView);

  private volatile Optional<Dataset<Row>> held = Optional.empty();

  OpenSource(Warehouse warehouse, Source source, PinnedInput stored) {
    this(warehouse, source, List.of(stored), Optional.empty());
  }

  OpenSource(Warehouse warehouse, Source source, PinnedQuery query) {
    this(warehouse, source, query.parts(), Optional.of(query));
  }

  private OpenSource(
      Warehouse warehouse, Source source, List<PinnedInput> parts, Optional<PinnedQuery> query) {
    this.warehouse = warehouse;
    this.source = source;
    this.parts = parts;
    this.query = query;
  }

  List<PinnedInput> parts() {
    return parts;
  }

  /** Returns the parts that are versioned tables. */
  List<PinnedTable> versionedParts() {
    return parts.stream()
        .filter(PinnedTable.class::isInstance)
        .map(PinnedTable.class::cast)
        .toList();
  }

  /** Returns whether every part is one, so that the histories alone tell what has changed. */
  boolean isVersioned() {
    return versionedParts().size() == parts.size();
  }

  /** Returns the one part, if the source is just that and of this kind. */
  <T extends PinnedInput> Optional<T> plain(Class<T> kind) {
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
        ? Optional.of(
            String.join(",", versions) + viewsRemark() + (subtle ? REMARK + "analysed" : ""))
        : Optional.empty();
  }

  /** Returns whether a view of the catalog that this reads had another definition at a version. */
  boolean isRedefinedSince(String version) {
    return !VIEWS
        .matcher(version)
        .results()
        .map(found -> found.group())
        .findFirst()
        .orElse("")
        .equals(viewsRemark());
  }

  private String viewsRemark() {
    return query.flatMap(PinnedQuery::viewsHash).map(hash -> REMARK + "views" + hash).orElse("");
  }

  /** Returns whether the same {@link #version} always means the same rows. */
  boolean inspectable() {
    return version().isPresent()
        && query
            .map(known -> new Repeatability(warehouse.session(), known.sql(), rows).holds())
            .orElse(true);
  }

  /**
   * See {@link VersionedTable#quickCheck}. A view of the catalog may change while its tables stay.
   */
  Optional<BooleanSupplier> quickCheck() {
    List<BooleanSupplier> checks =
        versionedParts().stream().flatMap(part -> part.table().quickCheck().stream()).toList();
    return checks.size() == parts.size() && viewsRemark().isEmpty()
        ? Optional.of(() -> checks.stream().allMatch(BooleanSupplier::getAsBoolean))
        : Optional.empty();
  }

  long bytes() {
    return parts.stream().mapToLong(PinnedInput::bytes).sum();
  }

  /**
   * Holds on to rows that have no version, so that all reads in this run see the same ones.
   *
   * @param keep gives the rows a place to stay
   */
  synchronized void hold(BiFunction<TemporaryRows, Dataset<Row>, Dataset<Row>> keep) {
    if (held.isEmpty()) {
      Dataset<Row> kept = keep.apply(warehouse.scratch(), rows());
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
  Dataset<Row> rowsFrom(Function<PinnedInput, String> viewOf) {
    return query
        .map(known -> warehouse.session().sql(known.over(viewOf, unused -> {})))
        .orElseGet(() -> warehouse.session().spark().table(viewOf.apply(parts.get(0))));
  }

  /** Runs Spark work on this source. A failure names it. */
  <T> T reading(Supplier<T> work) {
    return Failures.during(
        "%s: Source '%s' cannot be read".formatted(source.position(), source.name()), work);
  }

  private Dataset<Row> read() {
    return reading(
        () ->
            query.isEmpty()
                ? parts.get(0).rows()
                : rowsFrom(part -> warehouse.session().view(part.rows())));
  }

  private String createView() {
    return warehouse.session().view(rows());
  }
}
