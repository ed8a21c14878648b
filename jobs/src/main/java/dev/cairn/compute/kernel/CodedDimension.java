package dev.cairn.compute.kernel;

import dev.cairn.platform.Session;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A dimension with many keys and few combinations of values, as a function from a key to a code and
 * a small table of the codes. Spark's own broadcast join misses the processor's cache three times a
 * row, which is most of a scan.
 *
 * @param function the name of the SQL function
 * @param view the name of the table, with the column {@code code} and the values
 * @param dictionaries by the index of a value that is text. The table has its {@link #number} too
 */
public record CodedDimension(
    String function, String view, Map<Integer, TextDictionary> dictionaries) {
  public static final String CODE = "code";
  private static final int MAX_KEYS = 16_000_000;

  /** One task's rows. */
  private static final class Part implements Serializable {
    private static final long serialVersionUID = 1;

    private final GroupKeys values = new GroupKeys();
    private final ColumnValues keys = new ColumnValues(/* coded= */ false, /* weighted= */ false);
    private boolean complete;
  }

  /** Returns the name of the column that has a value's number in its dictionary. */
  public static String number(int value) {
    return "number" + value;
  }

  /** Takes rows of a BIGINT key and a struct of values. Returns nothing if they do not suit. */
  public static Optional<CodedDimension> of(Dataset<Row> rows, BatchCache batchCache) {
    StructType valueTypes = (StructType) rows.schema().fields()[1].dataType();
    if (!batchCache.tuned()
        || Arrays.stream(valueTypes.fields())
            .anyMatch(field -> LongEncoding.of(field.dataType()).isEmpty())) {
      return Optional.empty();
    }
    JavaRDD<InternalRow> internal = batchCache.internal(rows);
    int limit = MAX_KEYS / Math.max(1, internal.getNumPartitions());
    int fields = valueTypes.size();
    List<Part> parts =
        internal.mapPartitions(part -> List.of(collect(part, fields, limit)).iterator()).collect();
    GroupKeys values = new GroupKeys();
    return index(parts, values)
        .map(index -> register(index, values, valueTypes, batchCache.session()));
  }

  private static Part collect(Iterator<InternalRow> rows, int fields, int limit) {
    Part part = new Part();
    while (rows.hasNext()) {
      UnsafeRow row = (UnsafeRow) rows.next();
      if (!row.isNullAt(0)) {
        part.keys.add(row.getLong(0), part.values.numberOf(row.getStruct(1, fields)), 1);
      }
      if (part.keys.size > limit || part.values.size() >= Character.MAX_VALUE) {
        return new Part();
      }
    }
    part.complete = true;
    return part;
  }

  private static Optional<KeyIndex> index(List<Part> parts, GroupKeys values) {
    var keys =
        parts.stream()
            .flatMapToLong(part -> Arrays.stream(part.keys.values, 0, part.keys.size))
            .summaryStatistics();
    if (keys.getCount() == 0 || !parts.stream().allMatch(part -> part.complete)) {
      return Optional.empty();
    }
    List<int[]> codes =
        parts.stream()
            .map(
                part ->
                    IntStream.range(0, part.values.size())
                        .map(value -> 1 + values.numberOf(part.values, value))
                        .toArray())
            .toList();
    if (values.size() >= Character.MAX_VALUE) {
      return Optional.empty();
    }
    KeyIndex index =
        new KeyIndex(keys.getMin(), keys.getMax(), (int) keys.getCount(), values.size());
    for (int part = 0; part < parts.size(); part++) {
      ColumnValues own = parts.get(part).keys;
      int[] ownCodes = codes.get(part);
      for (int i = 0; i < own.size; i++) {
        if (!index.put(own.values[i], ownCodes[own.groups[i]])) {
          return Optional.empty();
        }
      }
    }
    return Optional.of(index);
  }

  private static CodedDimension register(
      KeyIndex index, GroupKeys values, StructType valueTypes, Session session) {
    SparkSession spark = session.spark();
    var external = CatalystTypeConverters.createToScalaConverter(valueTypes);
    List<Row> combinations =
        IntStream.range(0, values.size())
            .mapToObj(i -> (Row) external.apply(values.row(i, valueTypes.size())))
            .toList();
    Map<Integer, TextDictionary> dictionaries = dictionaries(combinations, valueTypes);
    List<Row> rows = new ArrayList<>();
    for (Row combination : combinations) {
      Object[] numbers =
          dictionaries.entrySet().stream()
              .map(text -> text.getValue().numberOf(combination.getString(text.getKey())))
              .toArray();
      rows.add(RowFactory.create(rows.size() + 1, combination, RowFactory.create(numbers)));
    }
    StructType numberTypes =
        DataTypes.createStructType(
            dictionaries.keySet().stream()
                .map(
                    value ->
                        DataTypes.createStructField(number(value), DataTypes.IntegerType, true))
                .toList());
    StructType schema =
        new StructType()
            .add(CODE, DataTypes.IntegerType, false)
            .add("value", valueTypes)
            .add("number", numberTypes);
    String view =
        session.view(
            functions.broadcast(
                spark.createDataFrame(rows, schema).selectExpr(CODE, "value.*", "number.*")));
    String function = view + "_code";
    spark
        .udf()
        .register(
            function,
            new Lookup(JavaSparkContext.fromSparkContext(spark.sparkContext()).broadcast(index)),
            DataTypes.IntegerType);
    return new CodedDimension(function, view, dictionaries);
  }

  private static Map<Integer, TextDictionary> dictionaries(
      List<Row> combinations, StructType valueTypes) {
    Map<Integer, TextDictionary> dictionaries = new TreeMap<>();
    IntStream.range(0, valueTypes.size())
        .filter(value -> valueTypes.fields()[value].dataType().equals(DataTypes.StringType))
        .forEach(
            value ->
                TextDictionary.of(combinations.stream().map(row -> row.getString(value)))
                    .ifPresent(dictionary -> dictionaries.put(value, dictionary)));
    return dictionaries;
  }

  private static final class Lookup implements UDF1<@Nullable Long, Integer> {
    private static final long serialVersionUID = 1;

    private final Broadcast<KeyIndex> broadcast;
    private transient @Nullable KeyIndex index;

    Lookup(Broadcast<KeyIndex> broadcast) {
      this.broadcast = broadcast;
    }

    @Override
    public Integer call(@Nullable Long key) {
      if (index == null) {
        index = broadcast.value();
      }
      return key == null ? 0 : index.get(key);
    }
  }
}
