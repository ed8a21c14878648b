package dev.cairn.resolve;

import dev.cairn.model.Origin;
import dev.cairn.model.Position;
import dev.cairn.model.Source;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Credits conversions with the base row's time and keys alone, and joins afterwards. That is right
 * where every value that is asked for follows from those, since tied base rows are then alike. The
 * sort moves much less, and only the credited rows are joined.
 */
final class LateJoins {
  private static final Source CREDITED =
      new Source(
          "cairn_credited",
          new Origin.Query("TABLE cairn_credited"),
          Optional.empty(),
          Position.NOWHERE);

  private final AttributedConversions conversions;
  private final SqlBuilder script;
  private final Facts facts;
  private final Set<RowValue> carried = new LinkedHashSet<>();

  private LateJoins(AttributedConversions conversions, SqlBuilder script) {
    this.conversions = conversions;
    this.script = script;
    this.facts =
        new Facts(CREDITED, script.column(conversions.base().time()), conversions.base().grain());
    carried.add(conversions.base().time());
  }

  /** Does what {@link AttributedConversions#select} does, if the values allow it. */
  static Optional<String> select(
      AttributedConversions conversions,
      List<RowValue> wanted,
      TimeScope scope,
      SqlBuilder script) {
    return new LateJoins(conversions, script).select(wanted.stream().distinct().toList(), scope);
  }

  private Optional<String> select(List<RowValue> wanted, TimeScope scope) {
    if (!wanted.stream()
        .allMatch(
            value ->
                value instanceof RowValue.Amount
                    || value instanceof RowValue.Time
                    || (value instanceof RowValue.Of of && followsFromKeys(of.field())))) {
      return Optional.empty();
    }
    List<Field> fields =
        wanted.stream()
            .map(
                value ->
                    value instanceof RowValue.Of of
                        ? afterwards(of.field())
                        : value instanceof RowValue.Time ? value.field(facts) : carry(value))
            .toList();
    String credited =
        conversions.withoutTieBreakers().joinedFirst(List.copyOf(carried), scope, script);
    RowsSql rows =
        new RowsSql(
            facts,
            new ForwardingRelations(script.relations()) {
              @Override
              public String of(Facts own, DaySet days) {
                return credited;
              }

              @Override
              public String of(Join join) {
                return script.relations().of(join);
              }

              @Override
              public TimeType timeType(Source source, String expr) {
                return !source.equals(CREDITED)
                    ? super.timeType(source, expr)
                    : facts.grain().finerThan(Grain.DAY) ? TimeType.TIMESTAMP : TimeType.DATE;
              }
            });
    List<String> columns =
        IntStream.range(0, wanted.size())
            .mapToObj(i -> SqlBuilder.as(rows.column(fields.get(i)), script.column(wanted.get(i))))
            .toList();
    return Optional.of(script.step("joined", SqlBuilder.select(columns, rows.fromAll())));
  }

  private boolean followsFromKeys(Field field) {
    return field
        .join()
        .map(
            join ->
                join.validity().isEmpty()
                    && join.keys().stream().allMatch(key -> followsFromKeys(key.left())))
        .orElseGet(() -> conversions.base().keys().contains(new RowValue.Of(field)));
  }

  /** Returns a field of the base rows as one of the credited rows. */
  private Field afterwards(Field field) {
    return field
        .join()
        .map(
            join ->
                new Field(
                    Optional.of(
                        new Join(
                            join.target(),
                            join.keys().stream()
                                .map(key -> new Join.Key(afterwards(key.left()), key.right()))
                                .toList(),
                            Optional.empty())),
                    field.term()))
        .orElseGet(() -> carry(new RowValue.Of(field)));
  }

  private Field carry(RowValue value) {
    carried.add(value);
    return Field.own(SourceExpression.of(script.column(value)));
  }
}
