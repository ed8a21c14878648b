package dev.cairn.compute.kernel;

import java.time.LocalDate;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Aggregates to compute in one pass over some rows. The outcome has the columns of {@link
 * GroupingLevel#keys}, and one for each result.
 *
 * @param rows with the columns {@code day}, {@code g0...}, {@code v0...} and, if {@code weighted},
 *     {@code n}: how many rows each stands for. Folding results take no weights
 * @param dictionaries by group, for those whose text the rows also have as a {@link #number}
 * @param wanted for each level, the indexes of its results
 * @param bytes an estimate for each day that has rows, by which the work is divided
 */
public record MultiLevelAggregation(
    Dataset<Row> rows,
    int groupCount,
    Map<Integer, TextDictionary> dictionaries,
    boolean weighted,
    List<GroupingLevel> levels,
    List<AggregateOutput> results,
    List<Set<Integer>> wanted,
    NavigableMap<LocalDate, Long> bytes) {

  static final String WEIGHT = "n";

  static String value(int index) {
    return "v" + index;
  }

  static String number(int group) {
    return "k" + group;
  }

  static String result(int index) {
    return "r" + index;
  }

  DataType valueType(AggregateOutput result) {
    return rows.schema().apply(value(result.value())).dataType();
  }

  StructType groupTypes() {
    return DataTypes.createStructType(
        IntStream.range(0, groupCount)
            .mapToObj(
                i ->
                    DataTypes.createStructField(
                        GroupingLevel.group(i),
                        rows.schema().apply(GroupingLevel.group(i)).dataType(),
                        true))
            .toList());
  }

  /** Returns the columns that tell the groups apart: a text's number where it has one. */
  StructType keyTypes() {
    StructField[] keys = groupTypes().fields().clone();
    dictionaries
        .keySet()
        .forEach(
            group ->
                keys[group] =
                    DataTypes.createStructField(number(group), DataTypes.IntegerType, true));
    return new StructType(keys);
  }

  StructType outcomeType() {
    StructType type =
        new StructType()
            .add(GroupingLevel.LEVEL, DataTypes.IntegerType)
            .add(GroupingLevel.DAY, DataTypes.DateType);
    for (StructField group : groupTypes().fields()) {
      type = type.add(group);
    }
    for (int i = 0; i < results.size(); i++) {
      type = type.add(result(i), results.get(i).type(valueType(results.get(i))));
    }
    return type;
  }

  /** Returns the same aggregation, asking only for some of the results. */
  MultiLevelAggregation only(Predicate<AggregateOutput> kept) {
    List<Set<Integer>> fewer =
        wanted.stream()
            .map(
                indexes ->
                    indexes.stream()
                        .filter(i -> kept.test(results.get(i)))
                        .collect(Collectors.toSet()))
            .toList();
    return new MultiLevelAggregation(
        rows, groupCount, dictionaries, weighted, levels, results, fewer, bytes);
  }

  boolean isEmpty() {
    return wanted.stream().allMatch(Set::isEmpty);
  }

  /** Returns the indexes of the results that any level asks for. */
  List<Integer> asked() {
    return wanted.stream().flatMap(Set::stream).distinct().sorted().toList();
  }

  /** Returns the levels that ask for any of these results, by number. */
  Map<Integer, GroupingLevel> levelsOf(Collection<Integer> some) {
    Map<Integer, GroupingLevel> found = new TreeMap<>();
    IntStream.range(0, levels.size())
        .filter(i -> !Collections.disjoint(wanted.get(i), some))
        .forEach(i -> found.put(i, levels.get(i)));
    return found;
  }
}
