package dev.cairn.freshness;

import dev.cairn.compute.ViewMaintenance;
import dev.cairn.config.Method;
import dev.cairn.model.Source;
import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.Reason;
import dev.cairn.plan.TrackedInput;
import dev.cairn.plan.ViewDependencies;
import dev.cairn.plan.ViewDesign;
import dev.cairn.plan.ViewPlan;
import dev.cairn.platform.Fallback;
import dev.cairn.source.ChangedTables;
import dev.cairn.source.Sources;
import dev.cairn.table.TableChange;
import dev.cairn.time.DaySet;
import dev.cairn.view.ViewChanges;
import dev.cairn.view.ViewQuery;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructField;

/**
 * Chooses between computing a view's stale days again, and applying the changed rows of its tables.
 * Costs are those of {@link MethodChoice}.
 */
record ViewMethodChoice(Sources sources, ViewAssessment assessment, Ledger stored) {
  Optional<ViewMaintenance> choose() {
    Method method = sources.session().settings().method();
    DaySet days = usable();
    if (method == Method.DAYS
        || days.isEmpty()
        || !sources.session().capabilities().sparkInternals()) {
      return Optional.empty();
    }
    long byDays = Math.max(assessment.reads().scannedBytes(days), assessment.reads().bytes(days));
    if (method != Method.ROWS && byDays <= MethodChoice.FIXED_COST) {
      return Optional.empty();
    }
    return Fallback.attemptOptional(() -> maintenance(days))
        .filter(found -> method == Method.ROWS || cost(found) < byDays);
  }

  /**
   * Returns the days to compute whose stored rows are just what the SQL gave at the versions in the
   * ledger.
   */
  private DaySet usable() {
    ViewPlan plan = assessment.plan();
    ViewDesign design = plan.design();
    ViewDependencies dependencies = design.dependencies();
    boolean expires =
        design.trackedInputs().stream().anyMatch(TrackedInput::expires)
            || !design.retentions().isEmpty();
    if (design.mode().accumulates()
        || design.view().sql().dated()
        || expires
        || !dependencies.repeatable()
        || !dependencies.stamps().isEmpty()
        || stored.needsUpgrade()
        || !stored.shape().equals(design.shape())
        || !stored.layout().equals(design.layout())
        || !hasOwnTypes(dependencies)) {
      return DaySet.NONE;
    }
    DaySet days =
        plan.days()
            .intersect(stored.held())
            .minus(stored.stale().days())
            .minus(plan.work().only(reason -> reason != Reason.SOURCE_CHANGED).days());
    if (design.mode() == ViewDesign.Mode.REPLACE) {
      return days.equals(DaySet.ALL) ? days : DaySet.NONE;
    }
    return plan.rewrite() == ViewPlan.Rewrite.NONE ? days : DaySet.NONE;
  }

  /** A table keeps a wider type after its query's has changed. */
  private boolean hasOwnTypes(ViewDependencies dependencies) {
    Map<String, String> types =
        Stream.of(assessment.table().orElseThrow().metadata().schema().fields())
            .collect(
                Collectors.toMap(StructField::name, field -> field.dataType().catalogString()));
    return types.entrySet().containsAll(dependencies.columns().entrySet());
  }

  private Optional<ViewMaintenance> maintenance(DaySet days) {
    ViewDesign design = assessment.plan().design();
    ViewQuery query = assessment.query();
    Map<TrackedInput, InputCheckpoint> seen = new HashMap<>();
    design
        .trackedInputs()
        .forEach(tracked -> seen.put(tracked, design.seen(stored, tracked).orElseThrow()));
    List<Source> tables = query.tables().stream().map(query::source).toList();
    return ChangedTables.of(sources, tables, seen)
        .filter(changes -> !changes.isEmpty())
        .flatMap(
            changes -> {
              Map<Source, TableChange.Size> sizes = new LinkedHashMap<>();
              changes.forEach((table, change) -> sizes.put(table, change.size().orElseThrow()));
              // The rows that meet the changed ones are searched for in the other tables.
              long bytes =
                  sizes.values().stream().mapToLong(TableChange.Size::bytes).sum()
                      + tables.stream()
                          .filter(table -> !sizes.keySet().equals(Set.of(table)))
                          .mapToLong(sources::bytes)
                          .sum();
              return ViewChanges.of(sources, query, design.dependencies(), changes)
                  .map(found -> new ViewMaintenance(days, found, sizes, bytes));
            });
  }

  private long cost(ViewMaintenance maintenance) {
    long changed =
        maintenance.tables().entrySet().stream()
            .mapToLong(
                table -> Math.round(table.getValue().rows() * sources.bytesPerRow(table.getKey())))
            .sum();
    return MethodChoice.FIXED_COST
        + maintenance.bytes() / MethodChoice.SPEED_OF_A_SEARCH
        + MethodChoice.COST_OF_A_CHANGED_ROW * changed;
  }
}
