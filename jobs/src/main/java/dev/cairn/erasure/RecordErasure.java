package dev.cairn.erasure;

import static dev.cairn.text.Sql.literal;
import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.compute.JsonValues;
import dev.cairn.store.ChangeRecord;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.RecordedCommit;
import dev.cairn.store.StoredTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Finds keys in a change record. It has columns of all the definitions that there have been, so
 * those that are gone are guessed at.
 */
final class RecordErasure {
  private RecordErasure() {}

  /** {@code known} says how to seek in the columns of the present definition. */
  static RowErasure of(
      NodeStorage nodeStorage,
      List<StoredTable> all,
      Map<String, Search> known,
      KeyColumns columns,
      Keys keys) {
    Map<String, DataType> types = new HashMap<>();
    all.stream()
        .filter(table -> table.name().sameAs(nodeStorage.wide()))
        .flatMap(table -> Stream.of(table.metadata().schema().fields()))
        .forEach(field -> types.put(field.name(), field.dataType()));
    List<RecordedCommit.Contents> contents =
        new ChangeRecord(nodeStorage)
            .commits().stream().map(commit -> commit.details().after()).toList();
    BiFunction<String, String, String> match =
        (name, json) -> {
          DataType type = types.getOrDefault(name, DataTypes.StringType);
          return keys.match(
              json.equals("dimensions")
                  ? JsonValues.read(json, new StructType().add(name, type)) + "." + quote(name)
                  : JsonValues.read(json, type),
              type,
              known.containsKey(name) ? known.get(name).or(Search.GUESSED) : columns.guess(name));
        };
    RowErasure erasure = new RowErasure();
    Stream.concat(
            contents.stream().flatMap(one -> one.dimensions().stream()),
            new ChangeRecord(nodeStorage)
                    .rows()
                    .selectExpr("explode(json_object_keys(dimensions))")
                    .distinct()
                    .collectAsList()
                    .stream()
                    .map(row -> row.getString(0)))
        .distinct()
        .forEach(name -> erasure.delete(name, match.apply(name, "dimensions")));
    for (String side : List.of("old", "new")) {
      String named =
          contents.stream()
              .flatMap(one -> one.metrics().stream())
              .distinct()
              .map(
                  name ->
                      "WHEN metric = %s THEN %s".formatted(literal(name), match.apply(name, side)))
              .collect(
                  joining(
                      " ",
                      "CASE WHEN FALSE THEN FALSE ",
                      " ELSE "
                          + keys.match(
                              JsonValues.read(side, DataTypes.StringType),
                              DataTypes.StringType,
                              Search.GUESSED)
                          + " END"));
      erasure.replace(side, named, "NULL");
    }
    return erasure;
  }
}
