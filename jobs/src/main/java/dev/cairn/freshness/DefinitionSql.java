package dev.cairn.freshness;

import dev.cairn.graph.MaterializationNode;
import dev.cairn.model.Source;
import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.TableDesign;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Lazy;
import dev.cairn.resolve.SourceRelations;
import dev.cairn.source.SourceInspector;
import dev.cairn.source.Sources;
import dev.cairn.source.sql.ParsedSql;
import dev.cairn.source.sql.Repeatability;
import dev.cairn.store.StoredTable;
import dev.cairn.text.Hashes;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The exprs and filters of a materialization, and whether they always give the same. */
final class DefinitionSql implements SourceInspector.Metrics {
  private static final String ANY_NAME = "cairn_source";
  private static final DaySet ANY_DAY = DaySet.between(LocalDate.EPOCH, LocalDate.EPOCH);

  /** Lets the SQL be written without reading a row and, if there are no sources, without Spark. */
  private record Unread(Optional<Sources> sources) implements SourceRelations {
    @Override
    public String of(Source source) {
      return sources.map(known -> known.of(source)).orElse(ANY_NAME);
    }

    @Override
    public boolean decidesAlike(String filter) {
      return sources.stream().allMatch(known -> known.decidesAlike(filter));
    }

    @Override
    public TimeType timeType(Source source, String expr) {
      return sources.map(known -> known.timeType(source, expr)).orElse(TimeType.DATE);
    }

    @Override
    public DaySet days(Source source, UnaryOperator<String> query) {
      return ANY_DAY;
    }
  }

  private final Sources sources;
  private final MaterializationNode target;
  private final ExistingTables existingTables;
  private final Lazy<String> text = new Lazy<>(() -> sql(Optional.empty()));
  private final Lazy<Optional<String>> basis = new Lazy<>(this::findBasis);
  private final Lazy<Boolean> recorded = new Lazy<>(this::isInLedger);
  private final Lazy<Boolean> analysed = new Lazy<>(this::analyse);

  DefinitionSql(Sources sources, MaterializationNode target, ExistingTables existingTables) {
    this.sources = sources;
    this.target = target;
    this.existingTables = existingTables;
  }

  @Override
  public boolean repeatable() {
    return (recorded.get() && basis().isEmpty()) || analysed.get();
  }

  @Override
  public boolean stillRepeatable() {
    return recorded.get() || analysed.get();
  }

  @Override
  public Optional<String> basis() {
    return basis.get();
  }

  private Optional<String> findBasis() {
    return Repeatability.dependsOnTypes(text.get())
        ? Optional.of(
            Hashes.ofUnordered(
                target.design().trackedInputs().stream()
                    .flatMap(tracked -> sources.outline(tracked.source()).stream())))
        : Optional.empty();
  }

  /** Asking Spark takes long, so the ledger's verdict stands while the definition is the same. */
  private boolean isInLedger() {
    TableDesign wide = target.design().wide();
    Optional<Ledger> ledger = existingTables.table(wide.name()).flatMap(StoredTable::ledger);
    return ledger.isPresent()
        && wide.columns().stream()
            .allMatch(column -> ledger.get().nameOf(column.hash()).isPresent())
        && ledger.get().inputs().values().stream()
            .noneMatch(seen -> seen.version().equals(InputCheckpoint.OPAQUE));
  }

  private boolean analyse() {
    ParsedSql sql =
        Failures.during(
            "%s: '%s' has an expr or a filter that is not valid SQL"
                .formatted(target.design().definition().position(), target.name()),
            () -> new ParsedSql(text.get()));
    return !sql.readsOtherThan(ANY_NAME)
        && new Repeatability(
                sources.session(),
                sql,
                new Lazy<>(() -> sources.session().sql(sql(Optional.of(sources)))))
            .holds();
  }

  private String sql(Optional<Sources> over) {
    return target.design().wide().query().sql(ANY_DAY, new Unread(over));
  }
}
