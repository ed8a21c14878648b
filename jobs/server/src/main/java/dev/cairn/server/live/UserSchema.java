package dev.cairn.server.live;

import static java.util.Objects.requireNonNull;

import dev.cairn.error.UserError;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Materialization;
import dev.cairn.model.MetricQuery;
import dev.cairn.model.Project;
import dev.cairn.platform.Memo;
import dev.cairn.platform.RequestContext;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.Resolver;
import dev.cairn.resolve.TimeRange;
import dev.cairn.server.live.MetricCatalog.DimensionInfo;
import dev.cairn.server.live.MetricCatalog.MetricInfo;
import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.VirtualTable;
import dev.cairn.time.Grain;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * The virtual tables of the users who have one row filter. They lack the metrics to which it cannot
 * apply.
 */
public final class UserSchema implements VirtualTable.Schema {
  private final Resolver resolver;
  private final MetricCatalog catalog;
  private final Optional<String> rowFilter;
  private final Map<String, Materialization> written = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Memo<String, Optional<VirtualTable>> tables = new Memo<>();
  private final Memo<String, Boolean> allowed = new Memo<>();

  UserSchema(
      Project project, Resolver resolver, MetricCatalog catalog, Optional<String> rowFilter) {
    this.resolver = resolver;
    this.catalog = catalog;
    this.rowFilter = rowFilter;
    project.materializations().stream()
        .filter(
            table ->
                !table.query().metrics().isEmpty()
                    && !table.name().equalsIgnoreCase(VirtualTable.ALL))
        .forEach(table -> written.put(table.name(), table));
  }

  @Override
  public Collection<String> names() {
    return Stream.concat(Stream.of(VirtualTable.ALL), written.keySet().stream()).toList();
  }

  public boolean has(String table) {
    return table.equals(VirtualTable.ALL) || written.containsKey(table);
  }

  @Override
  public Optional<VirtualTable> table(String name) {
    return has(name)
        ? tables.get(
            name.toLowerCase(Locale.ROOT),
            () ->
                name.equals(VirtualTable.ALL)
                    ? Optional.of(all())
                    : stored(requireNonNull(written.get(name))))
        : Optional.empty();
  }

  /** Returns the tables whose definitions hold. */
  public List<VirtualTable> tables() {
    List<VirtualTable> found = new ArrayList<>();
    for (String name : names()) {
      try {
        table(name).ifPresent(found::add);
      } catch (UserError e) {
        // A query of that table names the mistake.
        RequestContext.checkNotCancelled();
      }
    }
    return found;
  }

  public List<MetricInfo> metrics() {
    return catalog.metrics().stream().filter(metric -> !withholds(metric.name())).toList();
  }

  @Override
  public Grain grain(String metric) {
    return catalog.metric(metric).flatMap(info -> Grain.named(info.grain())).orElse(Grain.DAY);
  }

  @Override
  public Grain week() {
    return resolver.week();
  }

  @Override
  public boolean withholds(String metric) {
    return rowFilter.isPresent()
        && catalog.metric(metric).isPresent()
        && !allowed.get(metric, () -> refusal(metric).isEmpty());
  }

  /** Returns why the row filter applies to none of the metrics, if that is so. */
  public Optional<String> whyEmpty() {
    return rowFilter.isPresent()
            && catalog.metrics().stream().allMatch(metric -> withholds(metric.name()))
        ? catalog.metrics().stream().findFirst().flatMap(metric -> refusal(metric.name()))
        : Optional.empty();
  }

  private Optional<String> refusal(String metric) {
    try {
      List<LocatedText> time = LocatedText.of(List.of(Expr.Dimension.METRIC_TIME));
      var unused =
          resolver.question(
              new MetricQuery(
                      LocatedText.of(List.of(metric)), time, List.of(), List.of(), Optional.empty())
                  .withRowFilter(rowFilter),
              TimeRange.OPEN);
      return Optional.empty();
    } catch (UserError e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  private VirtualTable all() {
    List<VirtualTable.Column> columns = new ArrayList<>();
    for (DimensionInfo info : catalog.dimensions(List.of())) {
      boolean metricTime = info.name().equals(Expr.Dimension.METRIC_TIME);
      if (metricTime
          || (catalog.definitionOf(info).isPresent() && catalog.metric(info.name()).isEmpty())) {
        Optional<Grain> grain = metricTime ? Optional.of(Grain.DAY) : Grain.named(info.grain());
        columns.add(
            metricTime ? 0 : columns.size(),
            new VirtualTable.Column(
                info.name(),
                info.description(),
                new Expr.Dimension(info.name(), grain.map(Grain::label).orElse(""), grain)));
      }
    }
    metrics().forEach(metric -> columns.add(column(metric)));
    return new VirtualTable(
        VirtualTable.ALL,
        "Every metric, and all that any can be grouped by.",
        /* stored= */ false,
        List.of(),
        Optional.empty(),
        columns);
  }

  private Optional<VirtualTable> stored(Materialization table) {
    ResolvedQuery wide = resolver.materialization(table.name()).wide();
    List<VirtualTable.Column> columns = columnsOf(wide);
    return Optional.of(
            new VirtualTable(
                table.name(),
                table.description().orElse(""),
                /* stored= */ true,
                table.query().where(),
                table.zone(),
                columns))
        .filter(
            unused -> columns.stream().anyMatch(column -> column.value() instanceof Expr.Metric));
  }

  /**
   * Returns the dimensions and then the metrics of a query, but for composite entities and what is
   * withheld.
   */
  public List<VirtualTable.Column> columnsOf(ResolvedQuery query) {
    List<String> metrics = query.metrics().stream().map(ResolvedQuery.MetricColumn::name).toList();
    Map<String, DimensionInfo> known = new HashMap<>();
    catalog.dimensions(metrics).forEach(info -> known.put(info.name(), info));
    // The parts of a composite entity cannot be grouped by apart.
    return Stream.concat(
            query.dimensions().stream()
                .filter(name -> !name.contains("___"))
                .map(name -> dimension(name, query, known)),
            metrics.stream()
                .filter(name -> !withholds(name))
                .flatMap(name -> catalog.metric(name).stream())
                .map(UserSchema::column))
        .toList();
  }

  private static VirtualTable.Column column(MetricInfo metric) {
    return new VirtualTable.Column(
        metric.name(), metric.description(), new Expr.Metric(metric.name(), metric.additive()));
  }

  private static VirtualTable.Column dimension(
      String name, ResolvedQuery wide, Map<String, DimensionInfo> known) {
    String base = known.containsKey(name) ? name : StringUtils.substringBeforeLast(name, "__");
    Optional<DimensionInfo> info = Optional.ofNullable(known.get(base));
    String description = info.map(DimensionInfo::description).orElse("");
    Optional<Grain> time =
        wide.times().stream()
            .filter(column -> column.name().equals(name))
            .map(column -> column.grain().standard())
            .findFirst();
    if (time.isPresent()) {
      return new VirtualTable.Column(
          name,
          description,
          new Expr.Dimension(Expr.Dimension.METRIC_TIME, time.get().label(), time));
    }
    if (info.filter(found -> !found.grain().isEmpty()).isEmpty()) {
      return new VirtualTable.Column(
          name,
          base.equals(name) ? description : "",
          new Expr.Dimension(name, "", Optional.empty()));
    }
    // Transform's names leave the day out.
    String cut = base.equals(name) ? Grain.DAY.label() : StringUtils.substringAfterLast(name, "__");
    return new VirtualTable.Column(
        name,
        description,
        new Expr.Dimension(base, cut, Grain.named(cut).or(() -> Optional.of(Grain.DAY))));
  }
}
