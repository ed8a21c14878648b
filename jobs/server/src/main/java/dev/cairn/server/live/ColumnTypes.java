package dev.cairn.server.live;

import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.error.UserError;
import dev.cairn.graph.Graph;
import dev.cairn.model.LocatedText;
import dev.cairn.model.MetricQuery;
import dev.cairn.model.Position;
import dev.cairn.model.Project;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.platform.RequestContext;
import dev.cairn.resolve.TimeRange;
import dev.cairn.server.sql.Expr;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * The types of the virtual tables' columns, which Spark works out without reading a row. They are
 * forgotten within a second of a change to the columns of a source.
 */
public final class ColumnTypes {
  private static final long TRUSTED_NANOS = Duration.ofSeconds(1).toNanos();

  private final Cairn cairn;
  private final Project project;
  private final MetricCatalog catalog;
  private final Map<Expr, DataType> known = new ConcurrentHashMap<>();
  private volatile List<String> outlines = List.of();
  private volatile long checked = System.nanoTime() - TRUSTED_NANOS;

  ColumnTypes(Cairn cairn, Project project, MetricCatalog catalog) {
    this.cairn = cairn;
    this.project = project;
    this.catalog = catalog;
  }

  /** Returns the type of each dimension and metric, or throws why one has none. */
  public List<DataType> of(List<? extends Expr> columns, Request request) {
    return lookUp(columns, request, Supplier::get);
  }

  /** Does the same, but gives nothing for a column whose source cannot be read. */
  public List<Optional<DataType>> ifKnown(List<? extends Expr> columns, Request request) {
    return lookUp(
        columns,
        request,
        type -> {
          try {
            return Optional.of(type.get());
          } catch (UserError e) {
            request.check();
            return Optional.empty();
          }
        });
  }

  private <T> List<T> lookUp(
      List<? extends Expr> columns, Request request, Function<Supplier<DataType>, T> result) {
    List<DataType> found = columns.stream().map(known::get).filter(Objects::nonNull).toList();
    if (System.nanoTime() - checked < TRUSTED_NANOS && found.size() == columns.size()) {
      return found.stream().map(type -> result.apply(() -> type)).toList();
    }
    return request.onSpark(
        () -> {
          try (ProjectSnapshot snapshot = cairn.snapshot()) {
            snapshot.call(() -> forgetIfChanged(snapshot));
            return columns.stream()
                .map(column -> result.apply(() -> snapshot.call(() -> typeOf(column, snapshot))))
                .toList();
          }
        });
  }

  private boolean forgetIfChanged(ProjectSnapshot snapshot) {
    long started = System.nanoTime();
    if (started - checked < TRUSTED_NANOS) {
      return false;
    }
    Graph graph = snapshot.graph();
    List<String> now =
        project.sources().stream()
            .flatMap(source -> partsOf(source, graph))
            .distinct()
            .map(source -> outline(source, snapshot))
            .toList();
    boolean changed = !now.equals(outlines);
    if (changed) {
      known.clear();
    }
    outlines = now;
    checked = started;
    return changed;
  }

  /** The outline of a query is its version, which every commit changes. */
  private static Stream<Source> partsOf(Source source, Graph graph) {
    try {
      List<TableName> tables = graph.views().namedBy(source, word -> true);
      return tables.isEmpty()
          ? Stream.of(source)
          : tables.stream().map(table -> Source.of(table, Position.NOWHERE));
    } catch (UserError e) {
      return Stream.of(source);
    }
  }

  private static String outline(Source source, ProjectSnapshot snapshot) {
    try {
      return snapshot.sources().outline(source).orElse("opaque");
    } catch (Exception e) {
      RequestContext.checkNotCancelled();
      return "unreadable";
    }
  }

  private DataType typeOf(Expr column, ProjectSnapshot snapshot) {
    DataType type = known.get(column);
    if (type == null) {
      type =
          column instanceof Expr.Metric metric
              ? snapshot.answers().schema(catalog.queryOf(metric.name())).fields()[1].dataType()
              : typeOf((Expr.Dimension) column, snapshot);
      known.put(column, type);
    }
    return type;
  }

  private DataType typeOf(Expr.Dimension dimension, ProjectSnapshot snapshot) {
    if (dimension.grain().isPresent()) {
      return dimension.isDate() ? DataTypes.DateType : DataTypes.TimestampType;
    }
    if (dimension.isDatePart()) {
      return DataTypes.IntegerType;
    }
    return catalog.dimensions(List.of()).stream()
        .filter(info -> info.name().equals(dimension.name()))
        .findFirst()
        .flatMap(catalog::definitionOf)
        .map(defined -> snapshot.answers().typeOf(defined.getKey(), defined.getValue()))
        .orElseGet(
            () ->
                snapshot
                    .answers()
                    .schema(
                        snapshot
                            .graph()
                            .resolver()
                            .question(
                                new MetricQuery(
                                    List.of(),
                                    LocatedText.of(List.of(dimension.name())),
                                    List.of(),
                                    List.of(),
                                    Optional.empty()),
                                TimeRange.OPEN))
                    .fields()[0]
                    .dataType());
  }
}
