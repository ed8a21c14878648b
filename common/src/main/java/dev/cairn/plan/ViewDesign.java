package dev.cairn.plan;

import static dev.cairn.text.Sql.quote;
import static java.util.Objects.requireNonNull;

import dev.cairn.model.Origin;
import dev.cairn.model.Retention;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.model.TableOptions;
import dev.cairn.model.View;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.resolve.SourceUse;
import dev.cairn.text.Hashes;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A stored view, with what its SQL turned out to read.
 *
 * @param sqlHash covers the SQL and that of the unstored views in it
 * @param ages the tables that expire by another day than the one that {@code inputs} follow
 * @param retentions for how long the tables that are read whole and have no such day keep their
 *     rows
 * @param ageless those of them that are known to drop rows, though nothing tells which
 * @param beforeRows the days before the table's first row, where those were looked for
 * @param incomplete the data sources over its tables that have a {@code complete_through}
 */
public record ViewDesign(
    View view,
    TableName table,
    String sqlHash,
    ZoneId zone,
    ViewDependencies dependencies,
    List<SourceUse> inputs,
    List<SourceUse> ages,
    List<TrackedInput> trackedInputs,
    List<Retention> retentions,
    Set<String> ageless,
    DaySet beforeRows,
    List<Source> incomplete)
    implements InputConsumer {
  /** What a run does with the rows that it computes. */
  public enum Mode {
    /** They take the place of all rows. */
    REPLACE,
    /** They take the place of the rows of their days. */
    DAYS,
    /** They take the place of the rows that have one of their keys. */
    KEYS,
    APPEND,
    MERGE;

    /** Returns whether the table comes to hold rows that its SQL no longer gives. */
    public boolean accumulates() {
      return this != REPLACE && this != DAYS;
    }
  }

  /** {@code declared} gives the retention that a table has elsewhere. */
  public static ViewDesign of(
      View view,
      TableName table,
      String sqlHash,
      ZoneId zone,
      ViewDependencies dependencies,
      Function<TableName, Optional<Retention>> declared) {
    Function<ViewDependencies.Read, Optional<Retention>> kept =
        read -> retention(read, declared.apply(read.name()), view);
    boolean freezes = freezes(view, mode(view, dependencies));
    List<SourceUse> inputs = new ArrayList<>();
    List<SourceUse> ages = new ArrayList<>();
    List<ViewDependencies.Read> whole = new ArrayList<>();
    for (ViewDependencies.Read read : dependencies.reads()) {
      Optional<Retention> retention = kept.apply(read);
      Optional<ViewDependencies.Read> byAge =
          freezes && retention.isPresent() ? read.byAge() : Optional.empty();
      boolean timed = read.role() == ViewDependencies.Role.TIMED;
      boolean onItsDays = read.role() != ViewDependencies.Role.WHOLE && byAge.isEmpty();
      inputs.add(input(read, onItsDays ? retention : Optional.empty(), timed, view));
      byAge.ifPresent(aged -> ages.add(input(aged, retention, /* timed= */ false, view)));
      if (read.role() == ViewDependencies.Role.WHOLE && byAge.isEmpty() && retention.isPresent()) {
        whole.add(read);
      }
    }
    List<TrackedInput> trackedInputs =
        TrackedInput.of(Stream.concat(inputs.stream(), ages.stream()).toList());
    // The view's own retention is meant for its tables with a time, if it has any.
    boolean anyTime = trackedInputs.stream().anyMatch(TrackedInput::expires);
    Set<String> ageless =
        whole.stream()
            .filter(read -> freezes && (!anyTime || declared.apply(read.name()).isPresent()))
            .map(read -> read.name().toString())
            .collect(Collectors.toSet());
    return new ViewDesign(
        view,
        table,
        sqlHash,
        zone,
        dependencies,
        List.copyOf(inputs),
        List.copyOf(ages),
        trackedInputs,
        whole.stream().flatMap(read -> kept.apply(read).stream()).toList(),
        ageless,
        DaySet.NONE,
        List.of());
  }

  /** The view's own retention can shorten a table's, but gives none to a table that is joined. */
  private static Optional<Retention> retention(
      ViewDependencies.Read read, Optional<Retention> declared, View view) {
    Optional<Retention> shorter =
        declared.map(kept -> view.retention().map(kept::atMost).orElse(kept));
    return read.role() == ViewDependencies.Role.JOINED
        ? shorter.map(
            kept -> kept.countedFrom(kept.time().map(unused -> ViewDependencies.JOINED_TIME)))
        : shorter.or(() -> view.retention().map(Retention::of));
  }

  /** Only timed rows say where the data begins and ends. The others count as spines do. */
  private static SourceUse input(
      ViewDependencies.Read read, Optional<Retention> retention, boolean timed, View view) {
    Source source =
        new Source(
            read.name().toString(),
            read.query().isEmpty() ? new Origin.Table(read.name()) : new Origin.Query(read.query()),
            retention,
            view.position());
    Set<Field> fields = new LinkedHashSet<>();
    read.columns().forEach(column -> fields.add(Field.own(SourceExpression.of(quote(column)))));
    return new SourceUse(new Facts(source, read.time(), Grain.DAY), fields, read.reach(), !timed);
  }

  @Override
  public TableOptions options() {
    return view.options();
  }

  @Override
  public boolean freezes() {
    return freezes(view, mode());
  }

  private static boolean freezes(View view, Mode mode) {
    return byDay(view, mode) && mode != Mode.REPLACE;
  }

  /** Returns the days that follow a change of their tables: all but those of expired rows alone. */
  public DaySet followed(LocalDate today) {
    List<SourceUse> expiring = expiring();
    return freezes() && !expiring.isEmpty()
        ? DaySet.union(
            expiring.stream()
                .map(
                    input ->
                        input
                            .reach()
                            .affects(
                                input
                                    .facts()
                                    .source()
                                    .retention()
                                    .orElseThrow()
                                    .expired(today)
                                    .complement())))
        : DaySet.ALL;
  }

  /** Returns the inputs and ages of the tables that have a retention. */
  List<SourceUse> expiring() {
    return Stream.concat(inputs.stream(), ages.stream())
        .filter(input -> input.facts().source().retention().isPresent())
        .toList();
  }

  /** Returns whether a ledger was written before the age of some table was tracked. */
  public boolean hasNewAge(Ledger ledger) {
    return trackedInputs.stream()
        .anyMatch(tracked -> isOfAge(tracked) && seen(ledger, tracked).isEmpty());
  }

  /** Returns the same for a table that has no rows before some day. */
  public ViewDesign withRowsFrom(LocalDate first) {
    return new ViewDesign(
        view,
        table,
        sqlHash,
        zone,
        dependencies,
        inputs,
        ages,
        trackedInputs,
        retentions,
        ageless,
        DaySet.before(first),
        incomplete);
  }

  /** Returns the same for a view whose days wait for some sources. */
  public ViewDesign awaiting(List<Source> sources) {
    return new ViewDesign(
        view,
        table,
        sqlHash,
        zone,
        dependencies,
        inputs,
        ages,
        trackedInputs,
        retentions,
        ageless,
        beforeRows,
        sources);
  }

  /** A view that is built as a whole has no days to hold back. */
  @Override
  public Stream<Source> awaited() {
    return byDay() ? incomplete.stream() : Stream.empty();
  }

  @Override
  public DaySet beforeRows(TrackedInput tracked) {
    return isOfAge(tracked) ? beforeRows : DaySet.NONE;
  }

  private static boolean isOfAge(TrackedInput tracked) {
    return tracked.spine() && tracked.expires();
  }

  @Override
  public DaySet expiredByAge(LocalDate today) {
    return DaySet.union(
        TrackedInput.of(ages).stream()
            .flatMap(
                tracked ->
                    ages.stream()
                        .filter(age -> age.facts().equals(tracked.facts()))
                        .map(age -> age.reach().affects(new FactExpiry(tracked, today).days()))));
  }

  public Optional<String> dayColumn() {
    return Optional.of(dependencies.dayColumn()).filter(name -> !name.isEmpty());
  }

  public Mode mode() {
    return mode(view, dependencies);
  }

  private static Mode mode(View view, ViewDependencies dependencies) {
    return switch (view.kind()) {
      case UNSTORED, CATALOG, REPLACE -> Mode.REPLACE;
      case DELETE_INSERT ->
          dependencies.dayColumn().equalsIgnoreCase(view.incrementalKey().orElseThrow())
              ? Mode.DAYS
              : Mode.KEYS;
      case APPEND -> Mode.APPEND;
      case MERGE -> Mode.MERGE;
    };
  }

  /** Returns whether it is built a day at a time, and not as a whole. */
  public boolean byDay() {
    return byDay(view, mode());
  }

  /** Returns whether any day can be computed and replaced apart from the others. */
  public boolean hasIndependentDays() {
    return mode() == Mode.DAYS && !dependencies.together();
  }

  /** Returns the ledger of a table of the view's rows while it holds no day. */
  public Ledger emptyLedger(TableLayout layout) {
    return Ledger.empty(shape(), layout).withColumns(columns());
  }

  private static boolean byDay(View view, Mode mode) {
    return view.sql().dated() || mode == Mode.DAYS || mode == Mode.APPEND;
  }

  /** Returns a hash of all that decides the rows. The mode stands in front, to be read back. */
  public String shape() {
    return mode().name().toLowerCase(Locale.ROOT)
        + "-"
        + Hashes.of(
            sqlHash,
            zone.getId(),
            mode() == Mode.DAYS || mode() == Mode.KEYS
                ? view.incrementalKey().orElseThrow().toLowerCase(Locale.ROOT)
                : "",
            Hashes.ofUnordered(view.uniqueKey().stream().map(key -> key.toLowerCase(Locale.ROOT))));
  }

  /** Returns the mode of the view that wrote a ledger, unless a materialization did. */
  public static Optional<Mode> modeOf(Ledger ledger) {
    return Arrays.stream(Mode.values())
        .filter(mode -> ledger.shape().startsWith(mode.name().toLowerCase(Locale.ROOT) + "-"))
        .findFirst();
  }

  /** Returns the column as the query spells it. */
  public String column(String name) {
    return dependencies.columns().keySet().stream()
        .filter(name::equalsIgnoreCase)
        .findFirst()
        .orElseThrow();
  }

  /** Returns the columns by which new rows take the place of old ones, if it is not their day. */
  public List<String> keys() {
    Stream<String> keys =
        mode() == Mode.KEYS ? view.incrementalKey().stream() : view.uniqueKey().stream();
    return keys.map(this::column).toList();
  }

  public Optional<PartitionColumn> partition() {
    return view.partitioning()
        .map(
            wanted -> {
              String column = column(wanted.column());
              return new PartitionColumn(
                  wanted, column, requireNonNull(dependencies.columns().get(column)));
            });
  }

  public TableLayout layout() {
    return new TableLayout(
        partition().map(PartitionColumn::name).stream().toList(),
        options().clusterBy().stream().map(this::column).toList());
  }

  /** Returns the ledger's entries for the query's columns, whose hashes cover their types. */
  Map<String, Ledger.Column> columns() {
    Map<String, Ledger.Column> columns = new TreeMap<>();
    dependencies
        .columns()
        .forEach(
            (name, type) -> columns.put(name, new Ledger.Column(Hashes.of(type), DaySet.NONE)));
    return columns;
  }
}
