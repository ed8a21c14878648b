package dev.cairn.publish;

import dev.cairn.bigquery.BigQuery;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.BigQueryName;
import dev.cairn.model.TableName;
import dev.cairn.platform.Session;
import dev.cairn.store.Owner;
import dev.cairn.table.TableMetadata;
import dev.cairn.text.Hashes;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.slf4j.LoggerFactory;

/**
 * Keeps one table or view in BigQuery up to date. Rows go to a staging table first, and from there
 * to the mirror in one statement. A MERGE cannot set labels, so a crash just after it leaves the
 * mirror claiming an older version, and the next run replaces the same days again.
 *
 * <p>BigQuery drops a table's policies with the table, so one that has any is never replaced.
 */
final class BigQueryTable implements Destination {
  private static final String NO_VERSION = "none";

  private final Session session;
  private final BigQuery bigQuery;
  private final Owner owner;
  private final TableName mirrored;
  private final BigQueryName name;

  BigQueryTable(
      Session session, BigQuery bigQuery, Owner owner, TableName mirrored, BigQueryName name) {
    this.session = session;
    this.bigQuery = bigQuery;
    this.owner = owner;
    this.mirrored = mirrored;
    this.name = name;
  }

  @Override
  public boolean holds(Publication wanted) {
    return bigQuery
        .find(name)
        .filter(found -> found.labels().entrySet().containsAll(labels(wanted).entrySet()))
        .filter(found -> !(wanted instanceof Publication.Table table && losesRows(found, table)))
        .isPresent();
  }

  @Override
  public DaySet sync(Publication wanted, Runnable guard) {
    Optional<BigQuery.Table> found = findOwn();
    if (wanted instanceof Publication.View view) {
      guard.run();
      boolean replace = makeRoom(found, BigQuery.Kind.VIEW, "");
      bigQuery.execute(
          BigQuerySql.createView(name, replace, allLabels(found, view, ""), view.sql()));
      return DaySet.ALL;
    }
    Publication.Table table = (Publication.Table) wanted;
    MirrorVersion stamp = stamp(table);
    Optional<MirrorVersion> before =
        found
            .flatMap(old -> BigQueryLabels.stamp(old.labels()))
            .filter(old -> old.shape().equals(stamp.shape()));
    DaySet days = before.map(old -> old.daysBehind(stamp, table)).orElse(DaySet.ALL);
    List<String> policies = policies(found);
    if (before.isEmpty()
        || (!days.isEmpty() && table.strategy() == Publication.Strategy.CREATE_REPLACE)) {
      if (policies.isEmpty()) {
        create(table, guard);
        return days;
      }
      if (before.isEmpty() && !differsOnlyInExpiry(found.orElseThrow(), table)) {
        throw cannotReplace(policies);
      }
      days = DaySet.ALL;
    }
    requireHiddenStaging(policies);
    if (before.isEmpty() || losesRows(found.orElseThrow(), table)) {
      setExpiry(table, guard);
      days = DaySet.ALL;
    }
    if (!days.isEmpty()) {
      replace(table, inParts(table, days), guard);
    }
    guard.run();
    describe(table);
    bigQuery.label(name, labels(table));
    return days;
  }

  @Override
  public boolean drop() {
    MirrorVersion own = labelledOwner();
    boolean isOwn =
        bigQuery
            .find(name)
            .flatMap(found -> BigQueryLabels.stamp(found.labels()))
            .filter(stamp -> stamp.isOf(own.owner(), own.environment(), own.table()))
            .isPresent();
    if (isOwn) {
      bigQuery.delete(name);
    }
    return isOwn;
  }

  private void create(Publication.Table table, Runnable guard) {
    BigQueryLayout layout = layout(table);
    String clauses = layout.clauses(column -> extent(table, column));
    List<DaySet> parts = inParts(table, DaySet.ALL);
    staged(
        ChangedDays.rowsOn(table, parts.get(0)),
        staging -> {
          Optional<BigQuery.Table> found = findOwn();
          Map<String, String> labels = allLabels(found, table, clauses);
          if (parts.size() > 1) {
            labels.put(BigQueryLabels.MARK, NO_VERSION);
          }
          guard.run();
          bigQuery.execute(
              BigQuerySql.createTable(
                  name,
                  makeRoom(found, BigQuery.Kind.TABLE, clauses),
                  table.columns(),
                  clauses,
                  layout.expiryDays(),
                  labels,
                  staging));
          if (findOwn().filter(made -> losesRows(made, table)).isPresent()) {
            setExpiry(table, guard);
            merge(table, parts.get(0), staging, guard);
          }
        });
    replace(table, parts.subList(1, parts.size()), guard);
    describe(table);
    if (!holds(table)) {
      bigQuery.label(name, labels(table));
    }
  }

  private void describe(Publication.Table table) {
    if (!table.comments().isEmpty()) {
      bigQuery.describe(name, table.comments());
    }
  }

  /** Returns some days in parts, each of which one statement may write. */
  private List<DaySet> inParts(Publication.Table table, DaySet days) {
    return table
        .time()
        .flatMap(layout(table)::daysPerStatement)
        .map(most -> ChangedDays.inParts(table, days, most))
        .orElse(List.of(days));
  }

  private void replace(Publication.Table table, List<DaySet> parts, Runnable guard) {
    parts.forEach(
        days ->
            staged(ChangedDays.rowsOn(table, days), staging -> merge(table, days, staging, guard)));
  }

  private List<String> policies(Optional<BigQuery.Table> found) {
    return found.filter(old -> old.kind() != BigQuery.Kind.VIEW).isPresent()
        ? bigQuery.policies(name)
        : List.of();
  }

  private UserError cannotReplace(List<String> policies) {
    return new UserError(
        ErrorCode.MIRROR_FAILED,
        ("%s in BigQuery has to be made anew for its changed columns, layout or type, which would drop %s."
                + " It is left as it was. Undo the change, or shut the dataset's readers out, delete the table, run again,"
                + " and put the policies back before you let them in.")
            .formatted(name, String.join(", ", policies)));
  }

  /** A staging table has no policies, so the readers of its dataset see all of it. */
  private void requireHiddenStaging(List<String> policies) {
    if (!policies.isEmpty() && bigQuery.stagingFor(name).sibling(name.table()).equals(name)) {
      throw new UserError(
          ErrorCode.MIRROR_FAILED,
          ("%s in BigQuery has %s, and a staging table beside it would show the new rows to all who read the dataset."
                  + " Set cairn.bigquery.stagingDataset to another dataset in the same location, which only Cairn's account reads.")
              .formatted(name, String.join(", ", policies)));
    }
  }

  private boolean differsOnlyInExpiry(BigQuery.Table found, Publication.Table table) {
    Optional<Long> days = found.periods().flatMap(BigQuery.Periods::expiry).map(Duration::toDays);
    return Stream.of(days, Optional.<Long>empty())
        .map(layout(table)::hashWith)
        .anyMatch(hash -> hash.equals(found.labels().get(BigQueryLabels.SHAPE)));
  }

  /**
   * Returns whether partitions expire that the mirrored table keeps. A new table takes its
   * dataset's default for that, unless it is given another number of days.
   */
  private boolean losesRows(BigQuery.Table found, Publication.Table table) {
    Optional<Duration> wanted = layout(table).expiryDays().map(Duration::ofDays);
    return found
        .periods()
        .flatMap(BigQuery.Periods::expiry)
        .filter(expiry -> wanted.stream().allMatch(least -> expiry.compareTo(least) < 0))
        .isPresent();
  }

  /** The version goes first, so that a crash leaves a mirror that is known to be behind. */
  private void setExpiry(Publication.Table table, Runnable guard) {
    guard.run();
    bigQuery.label(
        name, Map.of(BigQueryLabels.MARK, NO_VERSION, BigQueryLabels.SHAPE, layout(table).hash()));
    bigQuery.execute(BigQuerySql.setExpiry(name, layout(table).expiryDays()));
  }

  private void merge(Publication.Table table, DaySet days, BigQueryName staging, Runnable guard) {
    List<TableMetadata.Column> columns = table.columns();
    Optional<TableMetadata.Column> time =
        columns.stream()
            .filter(column -> table.time().filter(column.name()::equalsIgnoreCase).isPresent())
            .findFirst();
    // Staging takes a while, in which someone may have put another table here.
    findOwn();
    guard.run();
    try {
      bigQuery.execute(BigQuerySql.merge(name, columns, time, days, session.zone(), staging));
    } catch (UserError e) {
      if (!String.valueOf(e.getMessage()).contains("Access Denied")) {
        throw e;
      }
      throw new UserError(
          e.code(),
          e.getMessage()
              + "\nWhere a mirror has policies, Cairn's account needs a row access policy with FILTER USING (TRUE), and to read the time column.",
          e);
    }
  }

  /** A name is used once, since writes to a table that was just made again can miss it. */
  private void staged(Dataset<Row> rows, Consumer<BigQueryName> use) {
    BigQueryName staging = bigQuery.stagingFor(name);
    try {
      bigQuery.stage(staging, rows);
      use.accept(staging);
    } finally {
      try {
        bigQuery.delete(staging);
      } catch (UserError e) {
        LoggerFactory.getLogger(BigQueryTable.class).warn("{} stays until it expires", staging);
      }
    }
  }

  /** Deletes what BigQuery would refuse to replace, and returns whether something is left. */
  private boolean makeRoom(Optional<BigQuery.Table> found, BigQuery.Kind kind, String clauses) {
    List<String> policies = policies(found);
    if (!policies.isEmpty()) {
      throw cannotReplace(policies);
    }
    boolean replaceable =
        found
            .filter(
                old ->
                    old.kind() == kind
                        && Hashes.of(clauses).equals(old.labels().get(BigQueryLabels.LAYOUT)))
            .isPresent();
    if (found.isPresent() && !replaceable) {
      bigQuery.delete(name);
    }
    return replaceable;
  }

  /** Returns the mirror if there is one, and refuses anything else under its name. */
  private Optional<BigQuery.Table> findOwn() {
    Optional<BigQuery.Table> found = bigQuery.find(name);
    MirrorVersion own = labelledOwner();
    String where = name + " in BigQuery";
    found.ifPresent(
        table ->
            BigQueryLabels.stamp(table.labels())
                .orElseThrow(() -> MirrorVersion.foreign(where))
                .requireOwner(own.owner(), own.environment(), own.table(), where));
    return found;
  }

  private MirrorVersion labelledOwner() {
    return BigQueryLabels.stamp(BigQueryLabels.of(MirrorVersion.ofView(owner, mirrored, ""), ""))
        .orElseThrow();
  }

  private MirrorVersion stamp(Publication wanted) {
    return wanted instanceof Publication.Table table
        ? MirrorVersion.of(owner, table.stored(), layout(table).hash())
        : MirrorVersion.ofView(owner, mirrored, ((Publication.View) wanted).sql());
  }

  private Map<String, String> labels(Publication wanted) {
    return BigQueryLabels.of(stamp(wanted), wanted.configHash());
  }

  /** Labels that others gave the table outlive its replacement. */
  private Map<String, String> allLabels(
      Optional<BigQuery.Table> found, Publication wanted, String clauses) {
    Map<String, String> labels = new TreeMap<>(found.map(BigQuery.Table::labels).orElse(Map.of()));
    labels.replaceAll((key, value) -> Objects.requireNonNullElse(value, ""));
    labels.putAll(labels(wanted));
    labels.put(BigQueryLabels.LAYOUT, Hashes.of(clauses));
    return labels;
  }

  private BigQueryLayout layout(Publication.Table table) {
    return new BigQueryLayout(
        table.columns(),
        table.time(),
        table.partitioning(),
        table.clusterBy(),
        table.ttl(),
        session.zone());
  }

  private static BigQueryLayout.Extent extent(Publication.Table table, String column) {
    Row ends =
        table
            .stored()
            .rows()
            .selectExpr(
                "coalesce(min(%s), 0L)".formatted(Sql.quote(column)),
                "coalesce(max(%s), 0L)".formatted(Sql.quote(column)))
            .first();
    return new BigQueryLayout.Extent(ends.getLong(0), ends.getLong(1));
  }
}
