package dev.cairn.refresh;

import dev.cairn.catalog.TemporaryRows;
import dev.cairn.catalog.Warehouse;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.NodeRequest;
import dev.cairn.freshness.TableDamage;
import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.graph.Node;
import dev.cairn.model.TableName;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.PlanRequest;
import dev.cairn.plan.TableLayout;
import dev.cairn.plan.TableNames;
import dev.cairn.store.ChangeWriter;
import dev.cairn.store.Lease;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.RunId;
import dev.cairn.store.StoredTable;
import dev.cairn.store.TableWriter;
import dev.cairn.table.TableEditor;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Compacts, clusters and vacuums a node's tables. No number changes. */
public final class Maintainer {
  private final Graph graph;
  private final RunId run;
  private final Progress progress;
  private final Set<List<String>> vacuumed = new HashSet<>();

  /** How many data files a table had, and has. */
  public record Result(TableName table, int filesBefore, int filesAfter) {}

  public Maintainer(Graph graph, RunId run, Progress progress) {
    this.graph = graph;
    this.run = run;
    this.progress = progress;
  }

  /** Also looks after the history, and drops what killed runs have left behind. */
  public List<Result> maintain(List<Node> nodes) {
    List<Result> results = nodes.stream().flatMap(node -> maintain(node).stream()).toList();
    graph.store().history().compact();
    TemporaryRows.dropAbandoned(graph.warehouse());
    return results;
  }

  private List<Result> maintain(Node node) {
    NodeStorage nodeStorage = node.nodeStorage();
    if (!node.stored()
        || graph.isOutsideSandbox(node)
        || nodeStorage.open(nodeStorage.wide()).isEmpty()) {
      return List.of();
    }
    nodeStorage.requireEnvironment();
    if (node.tables().stream()
            .anyMatch(name -> TableDamage.of(nodeStorage, name, nodeStorage.open(name)).exists())
        || nodeStorage.tablesBut(List.of(TableNames.changes(nodeStorage.wide()))).stream()
            .anyMatch(table -> !table.integrity().damagedFiles().isEmpty())) {
      throw new UserError(
          ErrorCode.MATERIALIZE_FIRST,
          "'%s' has damaged files, so nothing was changed. Run materialize first."
              .formatted(node.name()));
    }
    if (node.options().ttl().isPresent()) {
      expire(node);
    }
    try (Lease lease = nodeStorage.lock().acquire(run, progress::line)) {
      nodeStorage.fenceEarlierWriters(lease);
      if (node instanceof MaterializationNode target) {
        trimChanges(target, lease);
      }
      if (vacuumed.add(nodeStorage.wide().namespace())) {
        graph.store().vacuumState(nodeStorage.wide());
      }
      return nodeStorage.tables().stream()
          .sorted(Comparator.comparing(table -> table.name().table()))
          .map(table -> maintain(node, table, lease))
          .toList();
    }
  }

  private void trimChanges(MaterializationNode target, Lease lease) {
    ChangeWriter record = new ChangeWriter(target.nodeStorage(), lease);
    if (record.table().isPresent()) {
      LocalDate today = target.nodeStorage().warehouse().today();
      record.trim(
          target.options().changesKeptFrom(today, target.design().zone()),
          DaySet.union(
              target.design().tables().stream()
                  .map(table -> table.widen(target.options().pastTtl(today).complement()))));
      record.finish();
    }
  }

  private void expire(Node node) {
    Warehouse warehouse = graph.warehouse();
    NodeRequest nothing = NodeRequest.of(PlanRequest.expiry(warehouse.today()));
    Consumer<Assessment> onlyExpiry =
        assessment -> {
          if (assessment.redefined()) {
            throw new UserError(
                ErrorCode.MATERIALIZE_FIRST,
                "The definition of '%s' has changed. Run materialize first."
                    .formatted(node.name()));
          }
        };
    new Pipeline(
            graph.in(node.zone()),
            new PinnedSources(warehouse, run, progress),
            unused -> nothing,
            warehouse.settings().maxScan(),
            progress,
            onlyExpiry)
        .run(List.of(node))
        .get(0)
        .failure()
        .ifPresent(
            failure -> {
              throw failure;
            });
  }

  private Result maintain(Node node, StoredTable table, Lease lease) {
    progress.phase(table.name() + ": compacting", 0, 0);
    int filesBefore = table.table().fileCount();
    TableWriter writer = node.nodeStorage().writer(table.name(), Optional.of(table), lease);
    Optional<Ledger> trusted =
        table.beforeOutsideWrite().isEmpty() ? table.ledger() : Optional.empty();
    if (node instanceof MaterializationNode target
        && table.name().equals(target.design().statesTable())) {
      trusted.ifPresent(ledger -> dropUnusedStates(target, table, ledger, writer));
    }
    TableLayout layout = table.ledger().map(Ledger::layout).orElse(TableLayout.PLAIN);
    List<String> order =
        layout.clusterBy().stream()
            .filter(column -> layout.liquid().isEmpty() && !layout.partitionBy().contains(column))
            .toList();
    writer.maintain(editor -> editor.compact(order));
    writer.maintain(TableEditor::vacuum);
    trusted.ifPresent(writer::record);
    return new Result(table.name(), filesBefore, writer.table().orElseThrow().table().fileCount());
  }

  private static void dropUnusedStates(
      MaterializationNode target, StoredTable table, Ledger ledger, TableWriter writer) {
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
}
