package dev.cairn.answer;

import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.freshness.SourcesWithPendingWork;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.model.Completeness;
import dev.cairn.model.TableName;
import dev.cairn.plan.ClosedDays;
import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.Plan;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.State;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TablePlan;
import dev.cairn.plan.TrackedInput;
import dev.cairn.resolve.Facts;
import dev.cairn.store.StoredTable;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The days and columns of a materialization's tables that are fresh enough to answer from. */
public final class FreshCoverage {
  private final MaterializationAssessment assessment;
  private final Plan plan;

  /** Which of the stored days count. */
  private enum Use {
    /** Those that are fresh, expired or closed, and kept dimension values. */
    METRICS,
    /** Only what the sources would give. */
    SQL,
    /** All of them, whatever the sources hold now. */
    STORED
  }

  private final Use use;

  /** Whether the sources hold all their rows, and none is still due from upstream. */
  private final boolean settled;

  /**
   * Returns what serves a metric query, which takes expired days and kept dimension values as they
   * are stored.
   */
  static FreshCoverage forMetrics(SourcesWithPendingWork sources, MaterializationNode target) {
    boolean settled =
        target.design().trackedInputs().stream()
            .map(TrackedInput::source)
            .noneMatch(sources::isBehind);
    MaterializationAssessment assessment = sources.assess(target);
    return new FreshCoverage(assessment, assessment.plan(), Use.METRICS, settled);
  }

  /**
   * Returns what serves plain SQL, which is only what the sources' tables would give as they are.
   */
  public static FreshCoverage forSql(MaterializationAssessment assessment) {
    return new FreshCoverage(assessment, assessment.plan(), Use.SQL, /* settled= */ true);
  }

  /**
   * Returns all that is stored under today's definitions, fresh or not, as if no source had any
   * other row.
   */
  static FreshCoverage asStored(MaterializationAssessment assessment) {
    return new FreshCoverage(assessment, assessment.plan(), Use.STORED, /* settled= */ true);
  }

  private FreshCoverage(MaterializationAssessment assessment, Plan plan, Use use, boolean settled) {
    this.assessment = assessment;
    this.plan = plan;
    this.use = use;
    this.settled = settled;
  }

  /** Returns what a mirror may hold, which needs none of the tables' data files. */
  FreshCoverage mirrored() {
    return new FreshCoverage(assessment, assessment.undamagedPlan(), use, settled);
  }

  public MaterializationDesign design() {
    return plan.design();
  }

  public Optional<StoredTable> table(TableName name) {
    return assessment.table(name);
  }

  public long bytes(TableName name) {
    return table(name).map(StoredTable::bytes).orElse(0L);
  }

  /** Returns the days that a table holds, be they fresh or not. */
  public DaySet held(TableDesign table) {
    return planOf(table).ledger().held();
  }

  /** Returns the periods in which all of some columns may be used. */
  public DaySet usable(TableDesign table, List<TableDesign.Column> columns) {
    return columns.stream()
        .map(column -> usable(table, column))
        .reduce(DaySet.ALL, DaySet::intersect);
  }

  /** Returns the days for which all of some states may be used. */
  public DaySet usable(List<State> states) {
    return states.stream().map(this::usable).reduce(DaySet.ALL, DaySet::intersect);
  }

  /** Returns the periods in which a column may be used. */
  public DaySet usable(TableDesign table, TableDesign.Column column) {
    return usable(table, column, DaySet.NONE);
  }

  /** Returns the days that are cut off a table's last period, if a range ends where that does. */
  DaySet cutAt(TableDesign table, DaySet asked) {
    Ledger ledger = planOf(table).ledger();
    DaySet cut = ledger.held().minus(ledger.covered());
    return !cut.isEmpty() && !asked.isEmpty() && cut.first().equals(asked.last().plusDays(1))
        ? cut
        : DaySet.NONE;
  }

  /** Does the same for an answer that leaves out the days which are {@link #cutAt cut}. */
  DaySet usable(TableDesign table, TableDesign.Column column, DaySet cut) {
    TablePlan own = planOf(table);
    if (!own.ledger().shape().equals(table.shape())) {
      return DaySet.NONE;
    }
    DaySet stored = own.ledger().daysOf(column.hash());
    StaleDays stale = own.ledger().stale().minus(cut);
    if (use == Use.STORED) {
      return stored;
    }
    if (use == Use.METRICS) {
      // A rollup that is stale where the wide table is not has missed what that one was given.
      DaySet due = due(stale, plan.wide().ledger().stale().days());
      return provable(
          stored.minus(table.widen(due).minus(plan.closed().pinned(table))), own.frozen());
    }
    DaySet expired =
        DaySet.union(column.inputs().stream().map(input -> input.reach().affects(plan.expired())));
    // The first release did not mark the periods that it merged from states with kept values.
    DaySet differing =
        stale.plus(own.step().kept()).days().plus(expired).plus(plan.closed().days());
    return provable(stored.minus(table.widen(differing)), DaySet.NONE);
  }

  /** Returns the days for which a state may be used. */
  public DaySet usable(State state) {
    DaySet stored = plan.states().daysOf(state.hash());
    StaleDays stale = plan.states().stale();
    DaySet closed = plan.closed().days();
    return switch (use) {
      case METRICS ->
          provable(
              stored.minus(due(stale, DaySet.ALL).minus(plan.closed().changedDays())),
              plan.expired());
      case SQL ->
          provable(stored.minus(stale.days()).minus(plan.expired()).minus(closed), DaySet.NONE);
      case STORED -> stored.intersect(plan.wide().ledger().covered());
    };
  }

  /** Returns the days whose states lack rows that would count in groups by these dimensions. */
  DaySet erasedBeyond(Collection<String> dimensions) {
    return plan.states().erasedBeyond(dimensions);
  }

  boolean redefined() {
    return assessment.redefined();
  }

  ClosedDays closed() {
    return assessment.undamagedPlan().closed();
  }

  /** Returns the date of a {@code complete_through} that the plan has worked out. */
  Optional<LocalDate> dateOf(Completeness rule) {
    return Optional.ofNullable(
            plan.factDays().get(new Facts(rule.source(), rule.time(), rule.grain()).hash()))
        .filter(days -> settled && plan.opaque().isEmpty() && rule.query().isEmpty())
        .map(days -> rule.from(days, plan.request().today()));
  }

  String[] storedColumns(TableDesign table) {
    return planOf(table).storedColumns();
  }

  /**
   * Returns the days that a run would compute again if it could. Among {@code excusable} days that
   * have expired, only a known change of the facts counts, since nothing will ever settle a doubt.
   */
  private DaySet due(StaleDays stale, DaySet excusable) {
    return design()
        .due(stale)
        .days()
        .minus(plan.expired().intersect(excusable))
        .plus(stale.only(Reason.SOURCE_CHANGED::equals).days());
  }

  /** A source that cannot be inspected may have changed on any day that has not expired. */
  private DaySet provable(DaySet unmarked, DaySet frozen) {
    return plan.opaque().isEmpty() ? unmarked : unmarked.intersect(frozen);
  }

  /**
   * Returns the days that some facts no longer have whole, among those that the tables were built
   * from. A later day that lost its rows before it was built counts too, as a gap in that history.
   */
  DaySet dropped(Facts facts) {
    Plan built = assessment.undamagedPlan();
    Ledger wide = built.wide().ledger();
    DaySet held = wide.held().plus(built.states().held());
    if (design().wide().time().isEmpty() || held.isEmpty()) {
      return DaySet.NONE;
    }
    return DaySet.union(
            design().trackedInputs().stream()
                .filter(
                    tracked ->
                        tracked.join().isEmpty() && tracked.facts().hash().equals(facts.hash()))
                .flatMap(tracked -> design().seen(wide, tracked).stream())
                .map(seen -> dropped(seen, held)))
        .intersect(plan.expired());
  }

  private static DaySet dropped(InputCheckpoint seen, DaySet held) {
    DaySet gone =
        seen.version().equals(InputCheckpoint.OPAQUE) || seen.days().isEmpty()
            ? DaySet.ALL
            : DaySet.before(seen.days().first());
    return gone.intersect(held)
        .plus(seen.lost().intersect(DaySet.from(held.first())))
        .minus(seen.unborn());
  }

  /** Returns the days of some facts that expired under a retention which is no longer declared. */
  DaySet lapsed(Facts facts) {
    return assessment.undamagedPlan().lapsed().getOrDefault(facts.hash(), DaySet.NONE);
  }

  /** Returns the days for which the tables keep earlier values of a joined source. */
  DaySet kept(String source) {
    Plan built = assessment.undamagedPlan();
    return DaySet.union(
        Stream.of(built.wide().ledger(), built.states())
            .map(Ledger::stale)
            // Until a run is allowed to restate a day, its values are kept although it is due.
            .map(
                stale ->
                    design().kept(stale).plus(design().keeping(stale).within(built.restated())))
            .flatMap(marks -> marks.list().stream())
            .filter(mark -> mark.source().equals(source))
            .map(StaleDays.StaleRange::days));
  }

  /** Returns the name of a column, which the table may hold under an earlier name. */
  public String column(TableDesign table, TableDesign.Column column) {
    return planOf(table).ledger().nameOf(column.hash()).orElseThrow();
  }

  public String column(State state) {
    return plan.states().nameOf(state.hash()).orElseThrow();
  }

  /** Returns the days on which the source of some facts may have rows. */
  public DaySet daysWithRows(Facts facts) {
    if (use == Use.STORED) {
      return DaySet.NONE;
    }
    return settled && plan.opaque().isEmpty()
        ? plan.factDays().getOrDefault(facts.hash(), DaySet.ALL)
        : DaySet.ALL;
  }

  /** Returns the days that some facts have or had rows on. */
  public DaySet daysThatCount(Facts facts) {
    return daysWithRows(facts).plus(use == Use.METRICS ? plan.expired() : DaySet.NONE);
  }

  /** Returns whether the source of some facts may have rows without a time. */
  public boolean hasUntimedRows(Facts facts) {
    return use != Use.STORED
        && (!settled || !plan.opaque().isEmpty() || !plan.rowsWithoutTime().isEmpty());
  }

  private TablePlan planOf(TableDesign table) {
    return plan.tables().stream()
        .filter(one -> one.table().name().equals(table.name()))
        .findFirst()
        .orElseThrow();
  }
}
