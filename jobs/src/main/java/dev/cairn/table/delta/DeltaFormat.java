package dev.cairn.table.delta;

import static dev.cairn.text.Sql.quote;

import dev.cairn.catalyst.Trees;
import dev.cairn.model.TableName;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Memo;
import dev.cairn.platform.Session;
import dev.cairn.table.CommitTag;
import dev.cairn.table.TableScan;
import dev.cairn.table.VersionedTable;
import dev.cairn.table.WritableFormat;
import java.net.URI;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** Opens and creates Delta tables. */
public final class DeltaFormat implements WritableFormat {
  private static final int MOST_CLUSTERED = 4;

  private final Session session;
  private final Memo<URI, Boolean> exclusive = new Memo<>();
  private final NamedLog.Descriptions descriptions =
      new NamedLog.Descriptions(new Memo<>(), new Memo<>(), new Memo<>(), new Memo<>());

  public DeltaFormat(Session session) {
    this.session = session;
  }

  /** Returns the Delta table that a node of Spark's plan reads, if it is one. */
  public static Optional<TableScan> scanOf(Object node) {
    if (!(node instanceof LogicalRelation relation
        && relation.relation() instanceof HadoopFsRelation files
        && files.location().getClass().getSimpleName().equals("TahoeLogFileIndex"))) {
      return Optional.empty();
    }
    Object index = files.location();
    Path root = (Path) Trees.call(index, "path");
    List<String> names = new ArrayList<>(List.of(root.getName()));
    if (relation.catalogTable().isDefined()) {
      names.add(relation.catalogTable().get().identifier().table());
    }
    boolean whole = Trees.list(Trees.call(index, "partitionFilters"), Object.class).isEmpty();
    return Optional.of(
        new TableScan(root, names, whole && Trees.call(index, "isTimeTravelQuery").equals(false)));
  }

  @Override
  public String name() {
    return "delta";
  }

  @Override
  public String title() {
    return "Delta";
  }

  @Override
  public Path historyFolder(Path root) {
    return new Path(root, FileLog.FOLDER);
  }

  @Override
  public Optional<VersionedTable> openFolder(Path root) {
    return FileLog.open(session.storage(), root)
        .map(log -> new DeltaTable(session, log, log.sql()));
  }

  @Override
  public Optional<VersionedTable> openFolder(Path root, TableName name) {
    return FileLog.open(session.storage(), root)
        .filter(log -> !log.needsCatalog())
        .map(log -> new DeltaTable(session, log, name.sql()));
  }

  @Override
  public VersionedTable openThroughSpark(Path root) {
    return openThroughSpark(sql(root));
  }

  @Override
  public Optional<VersionedTable> openThroughSpark(TableName name) {
    return Optional.of(openThroughSpark(name.sql()));
  }

  @Override
  public boolean isAt(Path root) {
    return session.storage().exists(historyFolder(root));
  }

  @Override
  public String sql(Path root) {
    return name() + "." + quote(root.toString());
  }

  private VersionedTable openThroughSpark(String sql) {
    return new DeltaTable(session, new NamedLog(session, descriptions, sql), sql);
  }

  @Override
  public void prepareFolder(Path root) {
    new LogFolder(session.storage(), historyFolder(root)).dropStrayChecksums();
  }

  @Override
  public void create(Dataset<Row> rows, UnaryOperator<String> statement, CommitTag tag) {
    // A new table keeps its CHAR types only with this setting.
    Statements.run(
        session, rows, statement, Optional.of(tag), Map.of(Statements.PADDING_KEY, "true"));
  }

  @Override
  public boolean isConflict(Exception failure) {
    return Failures.causes(failure).anyMatch(ConcurrentModificationException.class::isInstance)
        || Failures.hasErrorClass(
            failure,
            "DELTA_CONCURRENT_.*|DELTA_(PROTOCOL|METADATA)_CHANGED|.*_NON_EMPTY_LOCATION|.*_ALREADY_EXISTS.*|DELTA_PATH_EXISTS");
  }

  @Override
  public Optional<String> whyNotStorable(DataType type) {
    return DeltaTypes.obstacle(type);
  }

  @Override
  public Map<String, String> statisticsOnFirst(int columns) {
    return Map.of("delta.dataSkippingNumIndexedCols", String.valueOf(columns));
  }

  /** Delta takes only a few columns, of the types that it keeps statistics of. */
  @Override
  public List<String> clusterable(List<String> columns, StructType schema) {
    return columns.stream()
        .filter(column -> DeltaTypes.hasBounds(schema.apply(column).dataType()))
        .limit(MOST_CLUSTERED)
        .toList();
  }

  @Override
  public Optional<String> whyNotExclusive(Path folder) {
    // One trial serves a whole bucket.
    if (exclusive.get(
        folder.toUri().resolve("/"), () -> LogStores.excludesRivals(folder, session.storage()))) {
      return Optional.empty();
    }
    return Optional.of(
        ("%1$s is on S3, where Delta's usual LogStore lets two jobs overwrite each other's commits, so nothing was changed."
                + " Conditional writes prevent that, and need S3A of Hadoop 3.4.2, a store that has them, and spark.delta.logStore.%2$s.impl=%3$s."
                + " Otherwise start every writer with spark.delta.logStore.%2$s.impl=io.delta.storage.S3DynamoDBLogStore or, if only one"
                + " job at a time writes these tables, set cairn.single-writer=true.")
            .formatted(folder, folder.toUri().getScheme(), LogStores.CONDITIONAL));
  }
}
