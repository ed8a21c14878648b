package dev.cairn.run;

import dev.cairn.error.UserError;
import dev.cairn.lake.Engine;
import dev.cairn.model.TableName;
import dev.cairn.plan.Layout;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.Request;
import dev.cairn.store.Lease;
import dev.cairn.store.RunId;
import dev.cairn.store.Site;
import dev.cairn.store.StoredTable;
import dev.cairn.store.TableWriter;
import dev.cairn.text.Sql;
import dev.cairn.time.DayRange;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Compacts, clusters and vacuums a materialization's tables. No number changes. */
public final class Maintainer {
  private final Engine engine;
  private final RunId run;
  private final Progress progress;

  /** How many data files a table had, and has. */
  public record Result(TableName table, int filesBefore, int filesAfter) {}

  public Maintainer(Engine engine, RunId run, Progress progress) {
    this.engine = engine;
    this.run = run;
    this.progress = progress;
  }

  public List<Result> maintain(Target target) {
    Site site = target.site();
    if (site.open(site.wide()).isEmpty()) {
      return List.of();
    }
    site.requireEnvironment();
    if (target.design().options().ttl().isPresent()) {
      expire(target);
    }
    try (Lease lease = site.lock().acquire(run, progress::line)) {
      site.fence(lease);
      return site.tables().stream()
          .sorted(Comparator.comparing(table -> table.name().table()))
          .map(table -> maintain(target, table, lease))
          .toList();
    }
  }

  /**
   * A run over a range that has long outlived the table builds nothing, and removes what is too
   * old.
   */
  private void expire(Target target) {
    Request nothing =
        new Request(
            Optional.of(DayRange.MIN),
            Optional.of(DayRange.MIN),
            false,
            false,
            false,
            engine.today());
    Consumer<Assessment> onlyExpiry =
        assessment -> {
          if (assessment.plan().tables().stream()
              .anyMatch(table -> table.migration().isPresent())) {
            throw UserError.refused(
                "The definition of '%s' has changed. Run materialize first."
                    .formatted(target.name()));
          }
        };
    new Materializer(engine, run, nothing, engine.settings().maxScan(), progress)
        .run(List.of(target), onlyExpiry)
        .get(0)
        .failure()
        .ifPresent(
            failure -> {
              throw failure;
            });
  }

  private Result maintain(Target target, StoredTable table, Lease lease) {
    progress.phase(table.name() + ": compacting", 0, 0);
    TableWriter writer = target.site().writer(table.name(), Optional.of(table), lease);
    Optional<Ledger> trusted =
        table.ledger().filter(unused -> table.beforeOutsideWrite().isEmpty());
    if (table.name().equals(target.design().statesTable())) {
      trusted.ifPresent(ledger -> dropUnusedStates(target, table, ledger, writer));
    }
    Layout layout = table.ledger().map(Ledger::layout).orElse(Layout.PLAIN);
    List<String> order =
        layout.clusterBy().stream()
            .filter(column -> layout.liquid().isEmpty() && !layout.partitionBy().contains(column))
            .map(Sql::quote)
            .toList();
    writer.maintain(
        name ->
            "OPTIMIZE "
                + name
                + (order.isEmpty() ? "" : " ZORDER BY (" + String.join(", ", order) + ")"));
    // With no RETAIN, Delta keeps replaced files for the table's own retention, a week by default.
    writer.maintain(name -> "VACUUM " + name);
    trusted.ifPresent(writer::record);
    return new Result(table.name(), files(table), files(writer.table().orElseThrow()));
  }

  private static void dropUnusedStates(
      Target target, StoredTable table, Ledger ledger, TableWriter writer) {
    String[] unused =
        Arrays.stream(table.metadata().schema().fieldNames())
            .filter(
                name -> name.matches("s\\d+_[0-9a-f]{24}") && !ledger.columns().containsKey(name))
            .toArray(String[]::new);
    if (unused.length > 0 && !ledger.columns().isEmpty()) {
      writer.overwrite(
          table.rows().drop(unused).where(Sql.anyNotNull(List.copyOf(ledger.columns().keySet()))),
          target.statesLabel(ledger));
    }
  }

  private static int files(StoredTable table) {
    return table.log().files(table.log().latest()).size();
  }
}
