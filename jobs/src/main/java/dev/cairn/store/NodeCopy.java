package dev.cairn.store;

import static dev.cairn.text.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.cairn.model.TableName;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.TableNames;
import dev.cairn.platform.Parallel;
import dev.cairn.platform.storage.StatePath;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/**
 * Copies all that is stored for a node to another place, and only reads the original. The main
 * table comes last, so a copy that has one is whole.
 *
 * @param names gives each table's name in the new place
 */
public record NodeCopy(
    NodeStorage from, NodeStorage to, UnaryOperator<TableName> names, Lease lease) {

  /** Copies the change record too. */
  public void whole() {
    copy(table -> true);
  }

  /** The copy starts a record of its own. */
  public void withoutChanges() {
    copy(table -> !table.name().equals(TableNames.changes(from.wide())));
  }

  private void copy(Predicate<StoredTable> wanted) {
    List<StoredTable> tables =
        from.tables().stream()
            .filter(
                table -> !TableNames.isStaging(table.name()) || table.name().equals(from.wide()))
            .filter(wanted)
            .toList();
    tables.forEach(StoredTable::standaloneLedger);
    if (to.open(to.wide()).isEmpty()) {
      to.tables().forEach(left -> to.drop(left.name(), lease));
      from.snapshotStore().list().stream()
          .filter(name -> !name.startsWith("."))
          .forEach(name -> copy(from.snapshotStore().child(name), to.snapshotStore().child(name)));
      copy(from.dependencies(), to.dependencies());
      copy(from.checkResults(), to.checkResults());
      Map<Boolean, List<StoredTable>> isMain =
          tables.stream()
              .collect(Collectors.partitioningBy(table -> table.name().sameAs(from.wide())));
      Stream.of(false, true)
          .forEach(
              main ->
                  Parallel.run(
                      isMain.getOrDefault(main, List.of()).stream()
                          .<Runnable>map(table -> () -> copy(table))
                          .toList()));
    }
  }

  private static void copy(StatePath original, StatePath copy) {
    if (original.isRows()) {
      original.rows().ifPresent(copy::write);
    } else {
      original.read().ifPresent(text -> copy.replace(text.strip()));
    }
  }

  private void copy(StoredTable table) {
    Ledger ledger = table.standaloneLedger();
    Map<String, Long> entries = new TreeMap<>();
    ledger
        .entries()
        .forEach(
            (key, entry) ->
                entries.put(
                    key.isEmpty()
                        ? key
                        : RecordedCommit.keyOf(names.apply(from.wide().sibling(key))),
                    entry));
    Dataset<Row> rows = table.rows();
    if (table.name().equals(TableNames.changes(from.wide()))) {
      String renamed =
          rows.select("table").distinct().collectAsList().stream()
              .map(row -> row.getString(0))
              .map(
                  name ->
                      "WHEN `table` = %s THEN %s"
                          .formatted(
                              literal(name),
                              literal(names.apply(RecordedCommit.nameOf(name)).toString())))
              .collect(joining(" ", "CASE WHEN FALSE THEN NULL ", " END"));
      rows = rows.withColumn("table", functions.expr(renamed));
    }
    to.writer(names.apply(table.name()), Optional.empty(), lease)
        .copy(table, rows, table.labelFor(to.owner(), ledger.withEntries(entries)));
  }
}
