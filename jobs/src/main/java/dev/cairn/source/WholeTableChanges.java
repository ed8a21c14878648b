package dev.cairn.source;

import static dev.cairn.text.Sql.quote;

import dev.cairn.catalog.CommitMetadata;
import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Fallback;
import dev.cairn.table.Commit;
import dev.cairn.table.TableMetadata;
import dev.cairn.table.Version;
import dev.cairn.table.VersionedTable;
import dev.cairn.text.SqlTokens;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Finds changes to a fact source as a whole, such as a new column type, and the days whose values
 * they changed.
 */
final class WholeTableChanges {
  private static final String DEFINITION_KEY = "cairn.config-hash";

  /** Sums and products without a call, whose values do not depend on their numbers' types. */
  private static final Pattern ARITHMETIC =
      Pattern.compile("(?!.*\\w\\s*\\()(?:`[^`]*`|[\\w\\s.+*()-])*+", Pattern.DOTALL);

  private final Sources sources;
  private final SnapshotStore snapshotStore;
  private final TrackedInput tracked;
  private final InputCheckpoint before;
  private final OpenSource source;

  private record Retyped(String column, DataType from, DataType to) {}

  WholeTableChanges(
      Sources sources, SnapshotStore snapshotStore, TrackedInput tracked, InputCheckpoint before) {
    this.sources = sources;

    this.snapshotStore = snapshotStore;
    this.tracked = tracked;
    this.before = before;
    this.source = sources.open(tracked.source());
  }

  /** Returns words that follow the source's name, if more than its rows has changed. */
  Optional<String> describe() {
    return Fallback.attemptOptional(() -> source.isVersioned() ? ofTables() : ofFiles());
  }

  /**
   * Returns the days on which the values in use differ between the version that was seen and {@code
   * after}, if they can be compared. {@code changed} are the days that seem to have so far.
   */
  Optional<DaySet> differing(DaySet changed, Sources after) {
    if (!source.isVersioned()) {
      return after.equals(sources) ? widened() : Optional.empty();
    }
    Dataset<Row> rows = after.open(tracked.source()).rows();
    if (changed.equals(DaySet.ALL)
        || retyped(source.rows().schema(), rows.schema()).stream().anyMatch(this::isRead)) {
      return Optional.empty();
    }
    DayScan scan = new DayScan(sources, tracked.facts());
    return new CheckpointedTables(source, before)
        .rows(sources.session())
        .map(old -> DaySet.of(scan.difference(old, rows, tracked.terms()).counts().keySet()));
  }

  private Optional<String> ofTables() {
    return new CheckpointedTables(source, before)
        .versions().entrySet().stream()
            .flatMap(seen -> ofTable(seen.getKey(), seen.getValue()).stream())
            .findFirst();
  }

  private Optional<String> ofTable(PinnedTable table, Version version) {
    Optional<String> retyped =
        table.table().changeSince(version).otherSchema().stream()
            .flatMap(old -> retyped(old, table.metadata().schema()).stream())
            .filter(this::isRead)
            .findFirst()
            .map(WholeTableChanges::words);
    return retyped.isEmpty() && isRedefined(table.table(), version)
        ? Optional.of("reads a table whose definition has changed")
        : retyped;
  }

  private static boolean isRedefined(VersionedTable table, Version since) {
    Optional<TableMetadata> old = table.metadataAt(since);
    if (old.isPresent()) {
      return !definition(old.get()).equals(definition(table.metadata()));
    }
    // The earlier version shows no properties, but Cairn's commits have their ledgers. Upkeep such
    // as
    // OPTIMIZE has none, and a commit of someone else's rows ends the search.
    Optional<Commit> last =
        table
            .history()
            .filter(commit -> !commit.version().isAfter(since))
            .filter(commit -> commit.changesRows() || definition(commit).isPresent())
            .findFirst();
    return Stream.concat(last.stream(), table.commitsAfter(since).stream())
            .flatMap(commit -> definition(commit).stream())
            .distinct()
            .count()
        > 1;
  }

  private static String definition(TableMetadata table) {
    return table.properties().getOrDefault(DEFINITION_KEY, "");
  }

  private static Optional<List<String>> definition(Commit commit) {
    return CommitMetadata.of(commit)
        .map(CommitMetadata::ledger)
        .map(
            ledger ->
                Stream.concat(
                        Stream.of(ledger.shape()),
                        ledger.columns().values().stream().map(Ledger.Column::hash).sorted())
                    .toList());
  }

  private Optional<String> ofFiles() {
    return snapshotStore.dayFingerprints(before.version()).stream()
        .flatMap(dayFingerprints -> retyped(dayFingerprints).stream())
        .filter(this::isRead)
        .findFirst()
        .map(WholeTableChanges::words);
  }

  private static String words(Retyped retyped) {
    return "has the column '%s' as %s where it had %s"
        .formatted(retyped.column(), retyped.to().sql(), retyped.from().sql());
  }

  /** Takes the fingerprints of files again, with their numbers in the types that they had. */
  private Optional<DaySet> widened() {
    Optional<DayFingerprints> old = snapshotStore.dayFingerprints(before.version());
    List<Retyped> retyped = old.map(this::retyped).orElse(List.of());
    if (old.isEmpty() || retyped.isEmpty() || !retyped.stream().allMatch(this::isHarmless)) {
      return Optional.empty();
    }
    Dataset<Row> narrow = source.rows();
    List<String> fitting = new ArrayList<>();
    for (Retyped one : retyped) {
      String cast = "try_cast(%s AS %s)".formatted(quote(one.column()), one.from().sql());
      narrow = narrow.withColumn(one.column(), functions.expr(cast));
      fitting.add("try_cast(%s AS %s) <=> %s".formatted(cast, one.to().sql(), quote(one.column())));
    }
    if (!DayFingerprints.columnsOf(narrow).equals(old.get().columns())) {
      return Optional.empty();
    }
    DayScan scan = new DayScan(sources, tracked.facts());
    DayFingerprints.Part all = new DayFingerprints.Part("", new TreeMap<>());
    scan.fingerprints(narrow, "''").forEach(all::add);
    Dataset<Row> wider = source.rows().where("NOT (%s)".formatted(String.join(" AND ", fitting)));
    return Optional.of(
        new DayFingerprints(new TreeMap<>(Map.of("", all)))
            .differences(old.get())
            .plus(DaySet.of(scan.rowCounts(wider, DaySet.ALL).counts().keySet())));
  }

  private boolean isHarmless(Retyped retyped) {
    String name = retyped.column().toLowerCase(Locale.ROOT);
    return retyped.from() instanceof NumericType
        && retyped.to() instanceof NumericType
        && !SchemaChanges.readsEveryColumn(tracked)
        && SchemaChanges.exprs(tracked)
            .filter(expr -> SqlTokens.names(expr).contains(name))
            .allMatch(expr -> ARITHMETIC.matcher(expr).matches());
  }

  private boolean isRead(Retyped retyped) {
    return SchemaChanges.reads(tracked, retyped.column());
  }

  private static List<Retyped> retyped(StructType old, StructType now) {
    return Arrays.stream(now.asNullable().fields())
        .flatMap(
            field ->
                Arrays.stream(old.asNullable().fields())
                    .filter(was -> was.name().equalsIgnoreCase(field.name()))
                    .filter(was -> !was.dataType().equals(field.dataType()))
                    .map(was -> new Retyped(field.name(), was.dataType(), field.dataType())))
        .toList();
  }

  /** The fingerprints have only a hash of each type, so the flat types are tried. */
  private List<Retyped> retyped(DayFingerprints old) {
    return Arrays.stream(source.rows().schema().fields())
        .filter(field -> !old.columns().contains(SchemaChanges.identity(field)))
        .flatMap(
            field ->
                flatTypes()
                    .filter(type -> old.columns().contains(identity(field, type)))
                    .map(type -> new Retyped(field.name(), type, field.dataType())))
        .toList();
  }

  private static String identity(StructField field, DataType type) {
    return SchemaChanges.identity(DataTypes.createStructField(field.name(), type, true));
  }

  private static Stream<DataType> flatTypes() {
    Stream<DataType> decimals =
        IntStream.rangeClosed(1, DecimalType.MAX_PRECISION())
            .boxed()
            .flatMap(
                digits ->
                    IntStream.rangeClosed(0, digits)
                        .mapToObj(scale -> DataTypes.createDecimalType(digits, scale)));
    return Stream.concat(
        decimals,
        Stream.of(
            DataTypes.ByteType,
            DataTypes.ShortType,
            DataTypes.IntegerType,
            DataTypes.LongType,
            DataTypes.FloatType,
            DataTypes.DoubleType,
            DataTypes.StringType,
            DataTypes.BooleanType,
            DataTypes.DateType,
            DataTypes.TimestampType,
            DataTypes.TimestampNTZType));
  }
}
