package dev.cairn.compute.kernel;

import dev.cairn.catalog.InternalRows;
import dev.cairn.platform.Session;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Does what {@code ChangedCells} does by a join, in one task that holds the new rows in a hash
 * table. For the few rows of a usual run, planning that join takes longer than this does.
 *
 * <p>The rows of both sides have a struct of the dimensions, the day, and then the metrics.
 */
public final class CellComparison implements Serializable {
  private static final long serialVersionUID = 1;

  private static final StructType CELLS =
      StructType.fromDDL(
          "change STRING, day DATE, dimensions STRING, metric STRING, old STRING, new STRING");

  private static final int DAY = 1;
  private static final int FIRST_METRIC = 2;
  private static final long MAX_BYTES = 64 << 20;

  /** What the hash table takes for a row beside its values, roughly. */
  private static final int ENTRY_BYTES = 200;

  private final StructField[] dimensions;
  private final StructField[] columns;
  private final double rounding;

  /** What comes before each value of a key in JSON. */
  private final String[] keyLabels;

  private CellComparison(StructType schema, double rounding) {
    this.columns = schema.fields();
    this.dimensions = ((StructType) columns[0].dataType()).fields();
    this.rounding = rounding;
    this.keyLabels =
        Arrays.stream(dimensions)
            .map(field -> JsonEncoding.quoted(field.name()) + ":")
            .toArray(String[]::new);
  }

  /**
   * Returns nothing where it takes a join. {@link InternalRows} have to be available, since a
   * client of Spark Connect cannot even load this class.
   *
   * @param most the most rows that {@code after} can have
   * @param rounding the share by which two floating-point values may differ and be the same
   */
  public static Optional<Dataset<Row>> between(
      Session session, Dataset<Row> before, Dataset<Row> after, long most, double rounding) {
    CellComparison comparison = new CellComparison(before.schema(), rounding);
    if (most > MAX_BYTES / (ENTRY_BYTES + before.schema().defaultSize())
        || !before.schema().catalogString().equals(after.schema().catalogString())
        || !comparison.knowsTypes()) {
      return Optional.empty();
    }
    return Optional.of(
        InternalRows.asDataFrame(
            session,
            inOneTask(session, before).zipPartitions(inOneTask(session, after), comparison::cells),
            CELLS));
  }

  /** A side without files has no partition at all. */
  private static JavaRDD<InternalRow> inOneTask(Session session, Dataset<Row> rows) {
    JavaRDD<InternalRow> internal = InternalRows.of(session, rows);
    return internal.coalesce(1, internal.getNumPartitions() == 0);
  }

  /** Keys are compared by their bytes, and floating-point ones can be equal with other bytes. */
  private boolean knowsTypes() {
    return Arrays.stream(dimensions)
            .map(StructField::dataType)
            .allMatch(type -> JsonEncoding.supports(type) && !isFloating(type))
        && Arrays.stream(columns)
            .skip(FIRST_METRIC)
            .allMatch(metric -> JsonEncoding.supports(metric.dataType()));
  }

  private Iterator<InternalRow> cells(Iterator<InternalRow> before, Iterator<InternalRow> after) {
    Map<InternalRow, InternalRow> unpaired = new HashMap<>();
    after.forEachRemaining(
        reused -> {
          InternalRow row = reused.copy();
          unpaired.put(keyOf(row), row);
        });
    // What is left in the table once all old rows are through has been inserted.
    return new Iterator<>() {
      private Iterator<InternalRow> ready = Collections.emptyIterator();
      private @Nullable Iterator<InternalRow> inserted;

      @Override
      public boolean hasNext() {
        while (!ready.hasNext() && before.hasNext()) {
          InternalRow old = before.next();
          ready = cellsOf(old, unpaired.remove(keyOf(old))).iterator();
        }
        if (!ready.hasNext() && inserted == null) {
          inserted = unpaired.values().iterator();
        }
        if (!ready.hasNext() && inserted != null && inserted.hasNext()) {
          ready = cellsOf(null, inserted.next()).iterator();
        }
        return ready.hasNext();
      }

      @Override
      public InternalRow next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return ready.next();
      }
    };
  }

  private List<InternalRow> cellsOf(@Nullable InternalRow old, @Nullable InternalRow now) {
    List<InternalRow> cells = new ArrayList<>();
    if (Objects.equals(old, now)) {
      return cells;
    }
    InternalRow row = Objects.requireNonNullElse(old, now);
    UTF8String change = text(old == null ? "inserted" : now == null ? "deleted" : "updated");
    Object day = row.get(DAY, DataTypes.DateType);
    UTF8String key = text(jsonOf(keyOf(row)));
    for (int i = FIRST_METRIC; i < columns.length; i++) {
      UTF8String was = valueOf(old, i);
      UTF8String is = valueOf(now, i);
      if (!Objects.equals(was, is) && !isRounding(old, now, i)) {
        cells.add(
            new GenericInternalRow(
                new @Nullable Object[] {change, day, key, text(columns[i].name()), was, is}));
      }
    }
    if (cells.isEmpty() && (old == null || now == null)) {
      cells.add(
          new GenericInternalRow(new @Nullable Object[] {change, day, key, null, null, null}));
    }
    return cells;
  }

  private InternalRow keyOf(InternalRow row) {
    return row.getStruct(0, dimensions.length);
  }

  private String jsonOf(InternalRow key) {
    StringJoiner json = new StringJoiner(",", "{", "}");
    for (int i = 0; i < dimensions.length; i++) {
      json.add(keyLabels[i] + JsonEncoding.of(key, i, dimensions[i].dataType()));
    }
    return json.toString();
  }

  private @Nullable UTF8String valueOf(@Nullable InternalRow row, int column) {
    if (row == null || row.isNullAt(column)) {
      return null;
    }
    return text(
        columns[column].dataType() instanceof DecimalType decimal
            ? row.getDecimal(column, decimal.precision(), decimal.scale())
                .toJavaBigDecimal()
                .toPlainString()
            : JsonEncoding.of(row, column, columns[column].dataType()));
  }

  private boolean isRounding(@Nullable InternalRow old, @Nullable InternalRow now, int column) {
    DataType type = columns[column].dataType();
    if (isFloating(type)
        && old != null
        && now != null
        && old.get(column, type) instanceof Number was
        && now.get(column, type) instanceof Number is) {
      double gap = Math.abs(was.doubleValue() - is.doubleValue());
      return Double.isFinite(gap) && gap <= rounding * Math.max(Math.abs(is.doubleValue()), 1e-3);
    }
    return false;
  }

  private static boolean isFloating(DataType type) {
    return type.equals(DataTypes.DoubleType) || type.equals(DataTypes.FloatType);
  }

  private static UTF8String text(String value) {
    return UTF8String.fromString(value);
  }
}
