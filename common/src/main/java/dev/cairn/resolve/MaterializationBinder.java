package dev.cairn.resolve;

import dev.cairn.model.Dialect;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Materialization;
import dev.cairn.model.Mirror;
import dev.cairn.model.Position;
import dev.cairn.model.TableOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves a materialization into its wide table and its rollups. */
final class MaterializationBinder {
  private static final Pattern FOLDER = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N}_-]{0,127}");
  private static final String ALL = "*";

  private final ProjectIndex index;
  private final NameResolver names;
  private final Materialization written;
  private final ErrorCollector mistakes = new ErrorCollector();

  MaterializationBinder(ProjectIndex index, NameResolver names, Materialization written) {
    this.index = index;
    this.names = names;
    this.written = written;
  }

  ResolvedMaterialization bind() {
    Stream.concat(
            Stream.of(written.name()),
            written.destination().stream().flatMap(table -> table.parts().stream()))
        .filter(name -> !FOLDER.matcher(name).matches())
        .forEach(
            name ->
                mistakes.add(
                    written.position(),
                    "'%s' cannot name a table. Use up to 128 letters, digits, underscores and hyphens, and start with a letter or digit."
                        .formatted(name)));
    Optional<ResolvedMaterialization> resolved = mistakes.attempt(this::resolve);
    mistakes.throwIfAny();
    return resolved.orElseThrow();
  }

  private ResolvedMaterialization resolve() {
    if (written.query().metrics().isEmpty()) {
      throw ErrorCollector.at(
          written.position(),
          "'%s' needs at least one metric to be stored.".formatted(written.name()));
    }
    QueryBinder wide = new QueryBinder(index, names, written.query(), Optional.empty());
    if (written.dialect() == Dialect.TRANSFORM && wide.times().isEmpty()) {
      mistakes.add(
          written.query().groupBy().stream()
              .map(LocatedText::position)
              .findFirst()
              .orElse(written.position()),
          "The dimensions of '%s' must hold metric_time, or the primary time dimension that its sources share."
              .formatted(written.name()));
    }
    TableOptions options = options(wide);
    requireFit(options);
    ColumnComments comments = new ColumnComments(index, names);
    comments.addDimensions(wide);
    Set<Set<Object>> seen = new HashSet<>(Set.of(identity(wide)));
    Map<List<LocatedText>, Set<Object>> identities = new HashMap<>();
    Map<Set<Object>, ResolvedQuery> rollups = new LinkedHashMap<>();
    for (List<LocatedText> dimensions : written.rollups()) {
      Optional<QueryBinder> rollup = mistakes.attempt(() -> rollup(dimensions, wide));
      if (rollup.isPresent()) {
        Set<Object> identity = identity(rollup.get());
        identities.put(dimensions, identity);
        comments.addDimensions(rollup.get());
        if (seen.add(identity)) {
          mistakes
              .attempt(() -> rollup.get().bind(/* stored= */ true, /* anyRange= */ true))
              .ifPresent(bound -> rollups.put(identity, bound));
        }
      }
    }
    List<Mirror> mirrors =
        written.mirrors().stream()
            .map(mirror -> inColumns(mirror, listed -> rollups.get(identities.get(listed))))
            .toList();
    ResolvedQuery table = wide.bind(/* stored= */ true, /* anyRange= */ true);
    comments.addMetrics(table);
    return new ResolvedMaterialization(
        written.name(),
        written.position(),
        written.description(),
        written.owners(),
        written.destination(),
        options,
        table,
        List.copyOf(rollups.values()),
        mirrors,
        written.zone(),
        comments.byColumn());
  }

  private void requireFit(TableOptions options) {
    options
        .renamedFrom()
        .ifPresent(
            old -> {
              if (!FOLDER.matcher(old).matches()) {
                mistakes.add(
                    written.position(),
                    "'renamed_from' takes the earlier name of '%s', and '%s' cannot be one."
                        .formatted(written.name(), old));
              } else if (index.project().materializations().stream()
                  .anyMatch(
                      other ->
                          other.name().equalsIgnoreCase(old)
                              || (!other.name().equals(written.name())
                                  && other
                                      .options()
                                      .renamedFrom()
                                      .filter(old::equalsIgnoreCase)
                                      .isPresent()))) {
                mistakes.add(
                    written.position(),
                    "'%s' is renamed from '%s', whose tables another definition names too. Remove one."
                        .formatted(written.name(), old));
              }
            });
  }

  /** Spells a mirror's rollups as their tables do. One that equals the wide table has none. */
  private static Mirror inColumns(
      Mirror mirror, Function<List<LocatedText>, @Nullable ResolvedQuery> tableOf) {
    return mirror.withRollups(
        mirror.rollups().stream()
            .flatMap(listed -> Stream.ofNullable(tableOf.apply(listed)))
            .distinct()
            .map(
                table ->
                    table.dimensions().stream()
                        .map(column -> new LocatedText(column, mirror.position()))
                        .toList())
            .toList());
  }

  /** Returns what makes two tables the same: metric time counts under any of its names. */
  private Set<Object> identity(QueryBinder table) {
    return table.groups().entrySet().stream()
        .<Object>map(
            group ->
                names.asMetricTime(group.getValue(), table.bases()).isMetricTime()
                    ? group.getValue().cut()
                    : group.getKey())
        .collect(Collectors.toSet());
  }

  private QueryBinder rollup(List<LocatedText> listed, QueryBinder wide) {
    if (written.query().limit().isPresent()) {
      throw ErrorCollector.at(
          written.position(),
          "'%s' has a limit, so it cannot have rollups.".formatted(written.name()));
    }
    List<LocatedText> dimensions =
        new ArrayList<>(listed.stream().filter(name -> !name.text().equals(ALL)).toList());
    QueryBinder rollup = by(dimensions);
    if (dimensions.size() < listed.size()) {
      for (LocatedText name : written.query().groupBy()) {
        Set<String> columns = wide.groupColumns(name).keySet();
        boolean isTime = wide.times().stream().anyMatch(time -> columns.contains(time.name()));
        if (!rollup.groups().keySet().containsAll(columns)
            && (!isTime || rollup.times().isEmpty())) {
          dimensions.add(name);
        }
      }
      rollup = by(dimensions);
    }
    rollup
        .groups()
        .forEach(
            (column, reference) -> {
              if (wide.groups().values().stream()
                  .noneMatch(held -> follows(reference, held, wide.bases()))) {
                mistakes.add(
                    reference.position(),
                    "The rollup's '%s' is not among the dimensions of '%s', nor a coarser grain of one. Add it there, or remove it here."
                        .formatted(column, written.name()));
              }
            });
    return rollup;
  }

  private boolean follows(FieldReference inRollup, FieldReference inWide, Set<LookupRoot> bases) {
    FieldReference wanted = names.asMetricTime(inRollup, bases);
    FieldReference held = names.asMetricTime(inWide, bases);
    return wanted.name().equals(held.name())
        && (wanted.cut().equals(held.cut())
            || (held.cut().isPresent()
                && held.cut().get() instanceof TimeBucket.Period period
                && wanted.cut().filter(cut -> !cut.needs().finerThan(period.needs())).isPresent()));
  }

  private QueryBinder by(List<LocatedText> dimensions) {
    return new QueryBinder(index, names, written.query().by(dimensions), Optional.empty());
  }

  private TableOptions options(QueryBinder wide) {
    TableOptions given = written.options();
    List<String> partitionBy =
        given.partitionBy().map(name -> columns(name, wide)).orElse(List.of());
    if (partitionBy.size() > 1 || !wide.groups().keySet().containsAll(partitionBy)) {
      mistakes.add(
          positionOf(given.partitionBy().orElseThrow()),
          "'partition_by' must name a single column among the dimensions.");
    }
    List<String> clusterBy = new ArrayList<>();
    for (String name : given.clusterBy()) {
      for (String column : columns(name, wide)) {
        if (partitionBy.contains(column) || clusterBy.contains(column)) {
          mistakes.add(
              positionOf(name),
              "'%s' is named twice in 'partition_by' and 'cluster_by'. Remove one."
                  .formatted(column));
        }
        clusterBy.add(column);
      }
    }
    return new TableOptions(
        partitionBy.stream().findFirst(),
        clusterBy,
        given.firstDay(),
        given.lookback(),
        given.ttl(),
        given.keepStates(),
        given.keepDimensions(),
        given.checks(),
        given.closedThrough(),
        given.keepChanges(),
        given.renamedFrom());
  }

  private List<String> columns(String name, QueryBinder wide) {
    return mistakes
        .attempt(() -> wide.columns(new LocatedText(name, positionOf(name))))
        .orElse(List.of());
  }

  private Position positionOf(String layoutColumn) {
    return written.layout().getOrDefault(layoutColumn, written.position());
  }
}
