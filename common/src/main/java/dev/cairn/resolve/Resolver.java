package dev.cairn.resolve;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Dialect;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Materialization;
import dev.cairn.model.Metric;
import dev.cairn.model.MetricQuery;
import dev.cairn.model.Position;
import dev.cairn.model.Project;
import dev.cairn.model.TableName;
import dev.cairn.text.Spelling;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * Resolves a project's materializations and the queries against it. A mistake in a definition is
 * reported when that definition is used. Safe for threads.
 */
public final class Resolver {
  private final ProjectIndex index;
  private final NameResolver names;
  private final Map<String, Materialization> materializations =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** Takes weeks from Monday. */
  public Resolver(Project project) {
    this(project, Grain.WEEK);
  }

  public Resolver(Project project, Grain week) {
    this.index = new ProjectIndex(project, week);
    this.names = new NameResolver(index);
    project
        .materializations()
        .forEach(materialization -> materializations.put(materialization.name(), materialization));
  }

  /** Returns the grain that the word "week" stands for. */
  public Grain week() {
    return index.week();
  }

  /**
   * Returns the sorted names of the materializations, and of the saved queries and exports that
   * have metrics.
   */
  public List<String> materializationNames() {
    return materializations.values().stream()
        .filter(Resolver::isTable)
        .map(Materialization::name)
        .toList();
  }

  /**
   * Resolves the materialization of this name, in any letter case.
   *
   * @throws UserError if there is none, or with all that is wrong with it
   */
  public ResolvedMaterialization materialization(String name) {
    return new MaterializationBinder(index, names, written(name)).bind();
  }

  /**
   * Returns the materialization or the saved query of this name as it is written, or throws if
   * there is none.
   */
  public Materialization written(String name) {
    Materialization written = materializations.get(name);
    if (written == null) {
      String hint = Spelling.hint(name, materializations.keySet());
      throw new UserError(
          ErrorCode.UNKNOWN_NAME,
          "Unknown materialization or saved query '%s'.%s"
              .formatted(
                  name,
                  hint.isEmpty() ? " 'cairn list-materializations' shows those there are." : hint));
    }
    return written;
  }

  /**
   * Resolves a query.
   *
   * @throws UserError with all that is wrong with it
   */
  public AdHocQuery question(MetricQuery query, TimeRange range) {
    try {
      return bind(query, range);
    } catch (UserError e) {
      throw new UserError(ErrorCode.INVALID_QUERY, e.getMessage(), e);
    }
  }

  private AdHocQuery bind(MetricQuery asked, TimeRange range) {
    Having having = Having.of(asked);
    for (LocatedText name : having.hidden()) {
      if (!index.isMetric(name.text())) {
        throw ErrorCollector.at(
            name.position(),
            "'having' compares the values of metrics, and '%s' is none.%s Filter dimensions with 'where'."
                .formatted(
                    name.text(),
                    Spelling.hint(
                        name.text(),
                        index.project().metrics().stream().map(Metric::name).toList())));
      }
    }
    MetricQuery query = having.input(asked);
    if (query.metrics().isEmpty() && !having.conditions().isEmpty()) {
      throw ErrorCollector.at(
          Position.NOWHERE, "'having' compares the values of metrics, and names none.");
    }
    if (query.metrics().isEmpty()) {
      DistinctValues values = DistinctValues.bind(index, names, query);
      return new AdHocQuery(values, range.scope(values.bounds().grain()));
    }
    QueryBinder binder = new QueryBinder(index, names, query, Optional.empty());
    TimeScope scope = range.scope(binder.rangeGrain());
    return new AdHocQuery(binder.bind(/* stored= */ false, scope.untimed()), having, scope);
  }

  /** Returns a filter as SQL, with what {@code column} gives in the place of each name or call. */
  public static String render(LocatedText filter, UnaryOperator<String> column) {
    return names(filter).render(name -> column.apply(name.name().text()));
  }

  /**
   * A name in a filter, or a call of dbt's. {@code metricCall} is the whole of a call of {@code
   * Metric()}.
   */
  public record FilterName(LocatedText name, Optional<String> metricCall) {}

  /** Returns a filter with a hole for each name or call. It looks none of them up. */
  public static SqlTemplate<FilterName> names(LocatedText filter) {
    return new ExpressionTemplates(filter)
        .template(
            name -> new FilterName(name, Optional.empty()),
            written -> {
              JinjaCall call = new JinjaCall(written);
              return new FilterName(
                  call.name(), Optional.of(written.text()).filter(text -> call.isMetric()));
            });
  }

  /** Resolves a metric by metric time alone, which every sound metric allows. */
  public AdHocQuery overTime(Metric metric) {
    Grain declared = LookupRoot.grain(index.bases(metric)).orElseThrow();
    Grain grain =
        metric.dialect() == Dialect.TRANSFORM
            ? declared
            : NameResolver.coarser(declared, Grain.DAY);
    LocatedText time =
        new LocatedText(
            FieldReference.METRIC_TIME + FieldReference.SEPARATOR + grain.label(),
            metric.position());
    return question(
        new MetricQuery(
            List.of(new LocatedText(metric.name(), metric.position())),
            List.of(time),
            List.of(),
            List.of(),
            Optional.empty()),
        TimeRange.OPEN);
  }

  /**
   * Returns what all these metrics can be grouped by or, given none, any metric. Sorted by name.
   */
  public List<Grouping> groupings(List<LocatedText> metrics) {
    if (metrics.isEmpty()) {
      ErrorCollector ignored = new ErrorCollector();
      Map<String, Grouping> found = new TreeMap<>();
      index.project().metrics().stream()
          .flatMap(metric -> ignored.attempt(() -> index.bases(metric)).orElse(Set.of()).stream())
          .distinct()
          .forEach(
              base ->
                  names
                      .groupings()
                      .available(Set.of(base), base.model().dialect())
                      .forEach(found::putIfAbsent));
      return List.copyOf(found.values());
    }
    QueryBinder binder =
        new QueryBinder(
            index,
            names,
            new MetricQuery(metrics, List.of(), List.of(), List.of(), Optional.empty()),
            Optional.empty());
    return List.copyOf(names.groupings().available(binder.bases(), binder.dialect()).values());
  }

  /**
   * Returns what is wrong with the metrics and the materializations, each with its file and line.
   */
  public List<String> problems() {
    ErrorCollector mistakes = new ErrorCollector();
    index.project().metrics().forEach(metric -> mistakes.attempt(() -> overTime(metric)));
    Map<String, Materialization> byTable = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Materialization written : materializations.values()) {
      if (!isTable(written)) {
        mistakes.attempt(() -> question(written.query(), TimeRange.OPEN));
        continue;
      }
      mistakes.attempt(() -> materialization(written.name()));
      String table = written.destination().map(TableName::toString).orElse(written.name());
      Materialization other = byTable.putIfAbsent(table, written);
      if (other != null) {
        mistakes.add(
            written.position(),
            "'%s' and '%s' both write the table %s. Give one another."
                .formatted(other.name(), written.name(), table));
      }
    }
    return mistakes.lines();
  }

  /** dbt allows a saved query of dimensions alone, which is no mistake but has nothing to store. */
  private static boolean isTable(Materialization written) {
    return written.dialect() == Dialect.TRANSFORM || !written.query().metrics().isEmpty();
  }
}
