package dev.cairn.resolve;

import dev.cairn.model.LocatedText;
import dev.cairn.model.Metric;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Takes the dimensions of an input's {@code across} out of what a query asks of that input. */
final class AcrossBinder {
  private final NameResolver names;
  private final Set<LookupRoot> bases;
  private final Metric metric;
  private final List<Dropped> dropped;

  /** {@code anyGrain} says that it is written without a grain. */
  private record Dropped(FieldReference reference, boolean anyGrain) {}

  AcrossBinder(NameResolver names, Set<LookupRoot> bases, List<LocatedText> across, Metric metric) {
    this.names = names;
    this.bases = bases;
    this.metric = metric;
    this.dropped =
        across.stream()
            .map(names::parse)
            .map(
                written ->
                    new Dropped(
                        names.asMetricTime(names.complete(written, bases, metric.dialect()), bases),
                        written.cut().isEmpty()))
            .toList();
  }

  boolean hasMetricTime() {
    return dropped.stream().anyMatch(one -> one.reference().isMetricTime());
  }

  /**
   * The filters of definitions stay. Of a query's, what they say about the other dimensions does.
   */
  MetricContext without(MetricContext context) {
    Map<String, FieldReference> groups = new LinkedHashMap<>(context.groups());
    groups.values().removeIf(this::dropsGroup);
    return new MetricContext(
        groups,
        without(context.filters()),
        context.shifts().stream()
            .map(shift -> new MetricContext.Shift(shift.move(), without(shift.filters())))
            .toList(),
        context.within());
  }

  private List<MetricContext.Filter> without(List<MetricContext.Filter> filters) {
    return filters.stream()
        .flatMap(
            filter ->
                filter.scope() == MetricContext.Scope.QUERY
                    ? filter.about(name -> matching(name).findAny().isEmpty()).stream()
                    : Stream.of(filter))
        .toList();
  }

  private boolean dropsGroup(FieldReference group) {
    List<Boolean> parts =
        group.expression().map(SqlTemplate::holes).orElse(List.of(group)).stream()
            .map(
                name ->
                    matching(name)
                        .anyMatch(
                            one -> one.anyGrain() || one.reference().cut().equals(name.cut())))
            .distinct()
            .toList();
    if (parts.size() > 1) {
      throw ErrorCollector.at(
          group.position(),
          "The metric '%s' has an input across some dimensions, and an expression mixes those with others. Group by them apart."
              .formatted(metric.name()));
    }
    return parts.contains(true);
  }

  /** Returns those that are the same dimension as a name, however either is spelled. */
  private Stream<Dropped> matching(FieldReference written) {
    FieldReference name = names.asMetricTime(written, bases);
    return dropped.stream().filter(one -> name.lookup().isEmpty() && isSame(one.reference(), name));
  }

  private boolean isSame(FieldReference one, FieldReference other) {
    if (one.isMetricTime() || other.isMetricTime()) {
      return one.isMetricTime() && other.isMetricTime();
    }
    return one.element().equals(other.element())
        && bases.stream()
            .allMatch(
                base -> names.route(one, base).hops().equals(names.route(other, base).hops()));
  }
}
