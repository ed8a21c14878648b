package dev.cairn.erasure;

import static dev.cairn.text.Sql.quote;

import dev.cairn.compute.StateMatcher;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.graph.Node;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.State;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TableNames;
import dev.cairn.plan.ViewDesign;
import dev.cairn.platform.Failures;
import dev.cairn.platform.RequestContext;
import dev.cairn.store.Lease;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.PartitionKey;
import dev.cairn.store.StoredTable;
import dev.cairn.store.TableWriter;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;

/** Erases keys from the tables and snapshots of one node, whose lock is held. */
final class NodeEraser {
  private static final Pattern STATE = Pattern.compile("s\\d+_[0-9a-f]{24}");

  private final KeyColumns columns;
  private final Keys keys;
  private final NodeStorage nodeStorage;
  private final Optional<Node> node;
  private final Lease lease;
  private final Map<String, Search> known;
  private final List<Receipt.Item> erased = new ArrayList<>();
  private final List<String> outOfReach = new ArrayList<>();

  /**
   * {@code node} is the definition of this name, if there still is one. The tables may be of
   * another.
   */
  NodeEraser(
      KeyColumns columns, Keys keys, NodeStorage nodeStorage, Optional<Node> node, Lease lease) {
    this.columns = columns;
    this.keys = keys;
    this.nodeStorage = nodeStorage;
    this.node = node;
    this.lease = lease;
    this.known = node.map(columns::of).orElse(Map.of());
  }

  List<Receipt.Item> erased() {
    return erased;
  }

  List<String> outOfReach() {
    return outOfReach;
  }

  void run() {
    nodeStorage.fenceEarlierWriters(lease);
    nodeStorage
        .lostTables()
        .forEach(
            lost ->
                outOfReach.add(
                    "%s has lost its log, so its files cannot be searched. Run materialize first, or delete them."
                        .formatted(lost)));
    List<StoredTable> tables = nodeStorage.tables();
    // The record comes first: the others' old versions tell whether its own may have had a key.
    tables.stream()
        .sorted(Comparator.comparing(table -> !isRecord(table)))
        .forEach(table -> attempt(table.name().toString(), () -> erase(table, tables)));
    attempt(
        "The snapshots of " + nodeStorage.wide(),
        () -> new SnapshotEraser(columns, keys).erase(nodeStorage, node, lease, erased::add));
  }

  private void attempt(String what, Runnable step) {
    try {
      step.run();
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      RequestContext.checkNotCancelled();
      outOfReach.add(
          keys.redact("%s may still have a key: %s".formatted(what, Failures.message(e))));
    }
  }

  private boolean isView() {
    return nodeStorage.owner().materialization().contains(".");
  }

  private boolean isRecord(StoredTable table) {
    return !isView() && table.name().sameAs(TableNames.changes(nodeStorage.wide()));
  }

  private void erase(StoredTable table, List<StoredTable> all) {
    boolean isView = isView();
    boolean isStates = !isView && table.name().sameAs(TableNames.states(nodeStorage.wide()));
    boolean isRecord = isRecord(table);
    Ledger ledger = isStates ? statesInUse(table, all) : table.standaloneLedger();
    RowErasure erasure =
        isRecord
            ? RecordErasure.of(nodeStorage, all, known, columns, keys)
            : ofTable(table, ledger, isView, isStates);
    Receipt.Item found = erasure.count(table.name().toString(), table.rows());
    boolean hasDeletedRows =
        table.table().files().stream()
            .flatMap(files -> files.list().stream())
            .anyMatch(file -> file.deletions().isPresent());
    TableWriter writer = nodeStorage.writer(table.name(), Optional.of(table), lease);
    if (found.deleted() + found.changed() > 0 || hasDeletedRows) {
      ledger =
          isStates
              ? statesAfter(table, ledger, erasure)
              : isView && found.deleted() > 0 ? viewAfter(ledger) : ledger;
      writer.rewrite(erasure.apply(table.rows()), ledger);
    } else if (isRecord
        ? all.stream().noneMatch(other -> !other.equals(table) && mayHaveHadKeys(other))
            && !hasOtherColumns(table)
        : !mayHaveHadKeys(table)) {
      return;
    }
    if (writer.purge(ledger)) {
      erased.add(found);
    } else {
      outOfReach.add(
          "%s has no key in its rows, but its old versions are out of reach. Delete the files of its log that are older than its last checkpoint, or drop it."
              .formatted(table.name()));
    }
  }

  /**
   * Returns the ledger without the states that the definition has stopped keeping. A run with
   * nothing else to do leaves those in it. Tables of another definition may still need theirs.
   */
  private Ledger statesInUse(StoredTable states, List<StoredTable> all) {
    Ledger ledger = states.standaloneLedger();
    return node.orElse(null) instanceof MaterializationNode target
            && all.stream().filter(other -> !other.equals(states)).allMatch(this::isAsDefined)
        ? target.design().withOwnStates(ledger)
        : ledger;
  }

  /** A table keeps its history if none of its versions can have had a key. */
  private boolean mayHaveHadKeys(StoredTable table) {
    Ledger ledger = table.anyLedger();
    return !isAsDefined(table)
        || hasOtherColumns(table)
        || table.metadata().columnNames().stream()
            .anyMatch(
                column ->
                    STATE.matcher(column).matches()
                        ? searchOfState(ledger, column) != Search.NONE
                        : searchOf(table, column) != Search.NONE);
  }

  /** Returns whether an earlier version had other columns or definitions, or may have had. */
  private static boolean hasOtherColumns(StoredTable table) {
    Set<Map.Entry<String, String>> now = table.metadata().properties().entrySet();
    return table
        .table()
        .files()
        .map(
            files ->
                files.metadataUpTo(table.table().version()).stream()
                    .anyMatch(
                        old ->
                            !table.metadata().columnNames().containsAll(old.columnNames())
                                || old.properties().entrySet().stream()
                                    .anyMatch(
                                        property ->
                                            property
                                                    .getKey()
                                                    .matches("cairn\\.(column\\..*|shape-hash)")
                                                && !now.contains(property))))
        .orElse(true);
  }

  private boolean isAsDefined(StoredTable table) {
    Ledger ledger = table.anyLedger();
    if (node.orElse(null) instanceof MaterializationNode target) {
      Set<String> hashes =
          Stream.concat(
                  target.design().tables().stream()
                      .flatMap(own -> own.columns().stream())
                      .map(TableDesign.Column::hash),
                  target.design().states().stream().map(State::hash))
              .collect(Collectors.toSet());
      return ledger.columns().values().stream().map(Ledger.Column::hash).allMatch(hashes::contains);
    }
    return node.isPresent() && nodeStorage.owner().equals(node.get().nodeStorage().owner());
  }

  private Search searchOf(StoredTable table, String column) {
    String name = column.toLowerCase(Locale.ROOT);
    Search defined = known.getOrDefault(name, Search.NONE);
    return isAsDefined(table)
            && (known.containsKey(name) || node.orElse(null) instanceof MaterializationNode)
        ? defined
        : defined.or(columns.guess(name));
  }

  private Search searchOfState(Ledger ledger, String column) {
    Optional<String> hash =
        Optional.ofNullable(ledger.columns().get(column)).map(Ledger.Column::hash);
    return node.stream()
        .filter(MaterializationNode.class::isInstance)
        .flatMap(own -> ((MaterializationNode) own).design().states().stream())
        .filter(state -> hash.equals(Optional.of(state.hash())))
        .findFirst()
        .map(columns::of)
        .orElse(Search.GUESSED);
  }

  /**
   * A row goes if a dimension names a key. A metric that is a key, such as a maximum, only loses
   * that value.
   */
  private RowErasure ofTable(StoredTable table, Ledger ledger, boolean isView, boolean isStates) {
    RowErasure erasure = new RowErasure();
    for (StructField field : table.metadata().schema().fields()) {
      String column = field.name();
      if (isStates && STATE.matcher(column).matches()) {
        eraseState(erasure, table, ledger, field);
      } else if (!PartitionKey.isKey(table.metadata(), column)
          && searchOf(table, column) != Search.NONE) {
        String match = keys.match(quote(column), field.dataType(), searchOf(table, column));
        if (isView || !ledger.columns().containsKey(column)) {
          erasure.delete(column, match);
        } else {
          erasure.replace(column, match, "NULL");
        }
      }
    }
    return erasure;
  }

  private void eraseState(RowErasure erasure, StoredTable table, Ledger ledger, StructField field) {
    String column = quote(field.name());
    Search search = searchOfState(ledger, field.name());
    Optional<DataType> value = StateMatcher.valueTypeOf(field.dataType());
    if (!ledger.columns().containsKey(field.name())) {
      // Nothing reads it any more, and nothing says what it was computed from.
      erasure.replace(field.name(), column + " IS NOT NULL", "NULL");
    } else if (value.isEmpty()) {
      erasure.replace(field.name(), keys.match(column, field.dataType(), search), "NULL");
    } else if (search != Search.NONE) {
      String match = keys.match("one.value", value.get(), search);
      erasure.replace(
          field.name(),
          "coalesce(exists(%s, one -> %s), FALSE)".formatted(column, match),
          "transform(%s, one -> named_struct('value', IF(%s, %s, one.value), 'n', one.n))"
              .formatted(column, match, keys.replacement("one.value", value.get())));
      if (search == Search.GUESSED
          && !table
              .rows()
              .where(
                  "exists(%s, one -> %s AND NOT %s)"
                      .formatted(column, keys.match("one.value", value.get(), Search.EXACT), match))
              .isEmpty()) {
        outOfReach.add(
            "%s has states of another definition, with a number that may be a key. Run materialize there first, or drop it."
                .formatted(table.name()));
      }
    }
  }

  /**
   * The rows that went from the source must not be subtracted from states that no longer have them,
   * so their days are read again.
   */
  private Ledger statesAfter(StoredTable table, Ledger ledger, RowErasure erasure) {
    Function<String, DaySet> days =
        condition ->
            DaySet.of(
                table
                    .rows()
                    .where(condition)
                    .select(MaterializationDesign.STATE_DAY)
                    .distinct()
                    .collectAsList()
                    .stream()
                    .map(row -> row.getLocalDate(0))
                    .toList());
    Ledger after = ledger;
    for (Map.Entry<String, String> dimension : erasure.deleting().entrySet()) {
      after = after.erasing(dimension.getKey(), days.apply(dimension.getValue()));
    }
    boolean keepsDimensions = node.filter(own -> own.options().keepDimensions()).isPresent();
    return keepsDimensions
        ? after
        : after.marking(StaleDays.of(Reason.UNVERIFIABLE, "", days.apply(erasure.touched())));
  }

  /** The same goes for a view's rows. One that gathers rows has no others to go by. */
  private static Ledger viewAfter(Ledger ledger) {
    return ViewDesign.modeOf(ledger).filter(ViewDesign.Mode::accumulates).isPresent()
        ? ledger
        : ledger.marking(StaleDays.of(Reason.UNVERIFIABLE, "", DaySet.ALL));
  }
}
