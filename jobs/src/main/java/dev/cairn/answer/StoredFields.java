package dev.cairn.answer;

import static dev.cairn.text.Sql.quote;

import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.resolve.SqlTemplate;
import dev.cairn.resolve.TimeSql;
import dev.cairn.source.sql.Repeatability;
import dev.cairn.text.SqlTokens;
import dev.cairn.time.Grain;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The fields of some facts that a table has a column for, or can work out from its time. */
final class StoredFields {
  private final Map<String, String> sql = new HashMap<>();

  /**
   * Takes the attributes under their names.
   *
   * @param time SQL for the first day of a row's period, if the table has a time
   */
  StoredFields(Facts facts, Map<String, Field> attributes, Optional<String> time, Grain grain) {
    attributes.forEach((name, field) -> sql.put(field.hash(), quote(name)));
    for (Grain coarser : Grain.values()) {
      if (time.isPresent()
          && coarser.isMadeOf(grain)
          && !coarser.finerThan(Grain.DAY)
          && !coarser.finerThan(facts.grain())) {
        sql.putIfAbsent(
            Field.own(SourceExpression.time(facts.time(), coarser)).hash(),
            TimeSql.period(time.get(), coarser));
      }
    }
  }

  Optional<String> of(Field field) {
    return Optional.ofNullable(sql.get(field.hash()));
  }

  /** Returns a filter as SQL over the table, if it has all that the filter reads. */
  Optional<String> of(SqlTemplate<Field> filter) {
    return Optional.of(filter)
        .filter(known -> known.holes().stream().allMatch(field -> of(field).isPresent()))
        .filter(known -> !SqlTokens.names(known.render(field -> "x")).contains("select"))
        .filter(known -> !Repeatability.usesChance(known.render(field -> "x")))
        .map(known -> known.render(field -> of(field).orElseThrow()));
  }
}
