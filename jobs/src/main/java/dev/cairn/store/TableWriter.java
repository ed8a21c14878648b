package dev.cairn.store;

import static dev.cairn.text.Sql.literal;
import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.catalog.Warehouse;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.TableLayout;
import dev.cairn.platform.DeclaredText;
import dev.cairn.platform.Session;
import dev.cairn.table.CommitTag;
import dev.cairn.table.DataFile;
import dev.cairn.table.SameRows;
import dev.cairn.table.TableEditor;
import dev.cairn.table.Version;
import dev.cairn.table.VersionedTable;
import dev.cairn.text.Sql;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Writes one of Cairn's tables. Every change of rows is one commit that carries the ledger, is
 * fenced by the lock, and is read back.
 */
public final class TableWriter {
  static final String WIDE_KEY = "cairn.wide-table";

  private final Warehouse warehouse;
  private final NodeStorage nodeStorage;
  private final TableName name;
  private final Lease lease;
  private final Committer committer;

  TableWriter(NodeStorage nodeStorage, TableName name, Optional<StoredTable> seen, Lease lease) {
    this.warehouse = nodeStorage.warehouse();
    this.nodeStorage = nodeStorage;
    this.name = name;
    this.lease = lease;
    this.committer = new Committer(nodeStorage, name, seen, lease);
  }

  /** Returns the table as of this writer's last commit. */
  public Optional<StoredTable> table() {
    return committer.table();
  }

  /**
   * Replaces all rows, columns and the layout. The table keeps its id, grants, protocol and
   * properties.
   */
  public void overwrite(Dataset<Row> given, TableProperties label) {
    Dataset<Row> rows = label.commented(admit(DeclaredText.verified(given), label));
    if (table().isEmpty()) {
      create(rows, label, Map.of());
      return;
    }
    TableLayout layout = label.ledger().layout();
    Optional<TableLayout> old = table().get().ledger().map(Ledger::layout);
    if (!layout.partitionBy().isEmpty()
        && old.filter(known -> !known.liquid().isEmpty()).isPresent()) {
      throw new UserError(
          ErrorCode.UNSUPPORTED,
          "%s uses liquid clustering, and %s cannot partition such a table. Remove partition_by, or build it under another name."
              .formatted(name, warehouse.format().title()));
    }
    // Replacing the schema ends liquid clustering, so the ledger claims it only once it is back.
    Ledger ledger =
        layout.liquid().isEmpty()
            ? label.ledger()
            : label.ledger().withShape(label.ledger().shape(), TableLayout.PLAIN);
    write(
        ledger,
        Optional.empty(),
        editor -> editor.replaceTable(rows, PartitionKey.columns(rows.schema(), label.ledger())));
    if (!layout.liquid().isEmpty()) {
      clustering(layout, rows)
          .ifPresent(clause -> maintain(unused -> session().sql("ALTER TABLE " + sql() + clause)));
      record(label.ledger());
    }
  }

  /** Creates the table, with rows that are those of another or are made from them one by one. */
  void copy(StoredTable original, Dataset<Row> rows, TableProperties label) {
    // Only a table that is created with its rows has them in its first version.
    create(
        admit(DeclaredText.verified(rows), label),
        label,
        canMerge()
            ? Map.of(
                SameRows.KEY,
                new SameRows(Optional.empty(), SameRows.idsOfLatest(original.table())).format())
            : Map.of());
    record(label.ledger());
  }

  /** Gives the same rows another ledger. */
  public void relabel(TableProperties label) {
    write(label.ledger(), Optional.empty(), editor -> editor.append(noRows()));
    settle(label);
  }

  /** Replaces all rows by others with the same columns. */
  public void rewrite(Dataset<Row> rows, Ledger ledger) {
    write(ledger, Optional.empty(), editor -> editor.replaceRows(rows));
    record(ledger);
  }

  /**
   * Deletes every earlier version, with its files and its entry in the log. Returns false if some
   * are out of reach.
   */
  public boolean purge(Ledger ledger) {
    Map<String, String> properties = versioned().metadata().properties();
    List<String> ids = SameRows.idsOfLatest(versioned());
    maintain(TableEditor::prepareToPurge);
    // The ledger has to be in the one version that stays.
    write(ledger, Optional.empty(), editor -> editor.append(noRows()));
    record(ledger);
    boolean whole =
        versioned()
            .edit()
            .purge(properties, Optional.of(new SameRows(Optional.of(committer.version()), ids)));
    committer.advance();
    record(ledger);
    return whole;
  }

  /** Replaces some rows. Columns that the new ones add are added to the table. */
  public void replace(Dataset<Row> given, RowFilter replaced, TableProperties label) {
    replace(given, replaced, label, () -> {});
  }

  /** Does the same, and changes no row before {@code beforeCommit} has returned. */
  public void replace(
      Dataset<Row> given, RowFilter replaced, TableProperties label, Runnable beforeCommit) {
    Dataset<Row> rows = DeclaredText.verified(given);
    if (table().isPresent() && fits(rows)) {
      Dataset<Row> admitted = admit(addsColumns(rows) ? label.commented(rows) : rows, label);
      Predicate<DataFile> candidate =
          replaced
              .days()
              .map(days -> table().orElseThrow().filesOn(days.column(), days.days()))
              .orElse(file -> true);
      write(
          label.ledger(),
          Optional.of(replaced),
          editor -> editor.replaceWhere(admitted, replaced.sql(), candidate, beforeCommit));
    } else {
      beforeCommit.run();
      overwrite(
          table()
              .map(found -> TypeReconciler.stack(found.rows().where(replaced.complement()), rows))
              .orElse(rows),
          label);
    }
  }

  public void append(Dataset<Row> rows, TableProperties label) {
    if (table().isPresent() && fits(rows)) {
      Dataset<Row> admitted = admit(rows, label);
      write(label.ledger(), Optional.empty(), editor -> editor.append(admitted));
    } else {
      replace(rows, RowFilter.NONE, label);
    }
  }

  /**
   * Returns whether the table can take these rows without a change of type or of its partitions.
   */
  public boolean fits(Dataset<Row> rows) {
    return table()
        .map(
            found ->
                TypeReconciler.agree(found.metadata().schema(), rows.schema())
                    && PartitionKey.unsafe(
                            found.metadata(), found.ledger().orElseGet(found::labelledLedger))
                        .isEmpty())
        .orElse(true);
  }

  /** Returns whether a MERGE, or any other statement, can carry the ledger. */
  public boolean canMerge() {
    return session().capabilities().statementMetadata();
  }

  /**
   * Brings the properties, the comment and the ledger's copy up to date. It commits only if the
   * first two differ.
   */
  public void settle(TableProperties label) {
    for (String statement :
        table().map(found -> label.updates(sql(), found.metadata())).orElse(List.of())) {
      committer.alter(
          () -> session().sql(statement),
          now -> !label.updates(sql(), now.metadata()).contains(statement));
    }
    record(label.ledger());
  }

  /** Copies the ledger beside the table, unless someone else has written to the table meanwhile. */
  public void record(Ledger ledger) {
    if (committer.accountsForAll() && !table().orElseThrow().hasCopyOf(ledger)) {
      lease.check();
      table().get().writeCopy(ledger);
    }
  }

  /** Makes a change that keeps every row and column, such as compacting the files. */
  public void maintain(Consumer<TableEditor> change) {
    lease.check();
    change.accept(versioned().edit());
    committer.advance();
  }

  /**
   * Writes the table again from its sound files, less the {@code lost} rows, and records its
   * ledger. A table has no other way to let go of a file that it cannot read.
   */
  public void salvage(Ledger ledger, RowFilter lost) {
    StoredTable damaged = table().orElseThrow();
    if (!damaged.integrity().damagedFiles().isEmpty()) {
      write(
          ledger,
          Optional.empty(),
          editor -> editor.replaceRows(damaged.files().where(lost.complement())));
      // Whoever compares with an earlier version must not read them either.
      damaged
          .table()
          .files()
          .ifPresent(
              files ->
                  damaged
                      .integrity()
                      .damagedFiles()
                      .forEach(
                          file -> warehouse.storage().delete(DataFile.locate(file, files.root()))));
    }
    record(ledger);
  }

  /**
   * Makes the table drop every later commit of the lock's earlier holder. One that is under way can
   * land first and defeat this one. That holder starts no other, so trying again comes to an end.
   */
  void fence() {
    Version before = committer.version();
    try {
      write(null, Optional.empty(), editor -> editor.append(noRows()));
    } catch (RuntimeException e) {
      lease.check();
      if (committer.version().equals(before)) {
        throw e;
      }
      fence();
    }
  }

  /**
   * Tests the right to write, by appending nothing. Should that be committed, its metadata says
   * whose commit it is.
   */
  void tryWriting() {
    CommitTag tag = new CommitTag(committer.metadata(null, Optional.empty()), OptionalLong.empty());
    WriteAccessCheck.refusing(
        "This run may not write " + name, () -> versioned().edit(tag).append(noRows()));
  }

  /** Tests the right to alter the table, by removing a property that it does not have. */
  public void tryAltering() {
    WriteAccessCheck.refusing(
        "This run may not alter %s, as its changed definition needs".formatted(name),
        () ->
            maintain(
                unused ->
                    session()
                        .sql(
                            "ALTER TABLE "
                                + sql()
                                + " UNSET TBLPROPERTIES IF EXISTS ('cairn.trial')")));
  }

  /** Makes the table ready for some rows, and returns them as they are to be written. */
  Dataset<Row> admit(Dataset<Row> rows, TableProperties label) {
    if (table().isPresent() && versioned().edit().allowTypes(rows.schema())) {
      committer.advance();
    }
    return PartitionKey.add(rows, label.ledger());
  }

  /** Runs the MERGE that {@code statement} gives for a view of the rows. */
  void merge(Dataset<Row> rows, Ledger ledger, UnaryOperator<String> statement) {
    write(ledger, Optional.empty(), editor -> editor.merge(rows, statement));
  }

  String sql() {
    return warehouse.catalog().sql(name);
  }

  Session session() {
    return warehouse.session();
  }

  static String each(List<String> names, String template, String separator) {
    return names.stream()
        .map(column -> template.formatted(quote(column)))
        .collect(joining(separator));
  }

  private void create(Dataset<Row> rows, TableProperties label, Map<String, String> more) {
    TableLayout layout = label.ledger().layout();
    Map<String, String> properties = label.properties();
    properties.putAll(more);
    properties.put(WIDE_KEY, nodeStorage.wide().table());
    String clauses =
        (layout.partitionBy().isEmpty()
                ? ""
                : " PARTITIONED BY " + columns(PartitionKey.columns(rows.schema(), label.ledger())))
            + clustering(layout, rows).orElse("")
            + (label.comment().isEmpty() ? "" : " COMMENT " + literal(label.comment()));
    warehouse.catalog().createSchema(name);
    UnaryOperator<String> create =
        view ->
            "%s USING %s%s TBLPROPERTIES %s AS SELECT * FROM %s"
                .formatted(
                    warehouse.catalog().create(name),
                    warehouse.format().name(),
                    clauses,
                    Sql.properties(properties),
                    view);
    if (canMerge()) {
      committer.commit(
          committer.metadata(label.ledger(), Optional.empty()),
          tag -> warehouse.format().create(rows, create, tag));
    } else {
      lease.check();
      session().sql(create.apply(session().view(rows.limit(0))));
      committer.startOver();
      append(rows, label);
    }
  }

  /** The rows are sorted by the columns that this leaves out, too. */
  private Optional<String> clustering(TableLayout layout, Dataset<Row> rows) {
    List<String> taken = warehouse.format().clusterable(layout.liquid(), rows.schema());
    return taken.isEmpty() ? Optional.empty() : Optional.of(" CLUSTER BY " + columns(taken));
  }

  private void write(
      @Nullable Ledger ledger, Optional<RowFilter> replaced, Consumer<TableEditor> write) {
    committer.commit(
        committer.metadata(ledger, replaced), tag -> write.accept(versioned().edit(tag)));
  }

  private boolean addsColumns(Dataset<Row> rows) {
    return !versioned().metadata().columnNames().containsAll(List.of(rows.columns()));
  }

  private Dataset<Row> noRows() {
    return session().spark().createDataFrame(List.<Row>of(), versioned().metadata().schema());
  }

  private VersionedTable versioned() {
    return table().orElseThrow().table();
  }

  private static String columns(List<String> names) {
    return "(" + each(names, "%s", ", ") + ")";
  }
}
