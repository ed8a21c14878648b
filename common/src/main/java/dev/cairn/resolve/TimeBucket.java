package dev.cairn.resolve;

import static java.util.Objects.requireNonNull;

import dev.cairn.model.TimeSpine;
import dev.cairn.text.Sql;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A way to group a time, called a cut: by period, by date part or by custom grain. */
sealed interface TimeBucket {
  /** Returns what follows the last {@code __} of a column's name. */
  String suffix();

  /** Returns the coarsest grain that it can be worked out from. */
  Grain needs();

  /** Returns the cut of a time expression that is declared at some grain. */
  Field field(Optional<Join> join, String time, Grain declared);

  default Field field(Facts facts) {
    return field(Optional.empty(), facts.time(), facts.grain());
  }

  /** Returns whether another cut follows from this one. Months do not follow from weeks. */
  default boolean decides(TimeBucket other) {
    return equals(other)
        || (this instanceof Period && !needs().isWeek() && !other.needs().finerThan(needs()));
  }

  default String hash() {
    return suffix();
  }

  /** The start of the period. */
  record Period(Grain needs) implements TimeBucket {
    @Override
    public String suffix() {
      return needs.label();
    }

    @Override
    public String hash() {
      return needs.id();
    }

    @Override
    public Field field(Optional<Join> join, String time, Grain declared) {
      if (declared.isWeek() && !needs.isWeek()) {
        // A week can straddle two months. It counts for the one that it starts in.
        return new Field(join, SourceExpression.time(truncated(time, declared), needs));
      }
      return new Field(join, SourceExpression.time(time, needs));
    }
  }

  /** A number of the calendar. */
  enum Part implements TimeBucket {
    YEAR(Grain.YEAR, "year(%s)"),
    QUARTER(Grain.QUARTER, "quarter(%s)"),
    MONTH(Grain.MONTH, "month(%s)"),
    DAY(Grain.DAY, "dayofmonth(%s)"),
    DOY(Grain.DAY, "dayofyear(%s)"),
    DOW(Grain.DAY, "weekday(%s) + 1");

    private final Grain needs;
    private final String sql;

    Part(Grain needs, String sql) {
      this.needs = needs;
      this.sql = sql;
    }

    @Override
    public String suffix() {
      return "extract_" + name().toLowerCase(Locale.ROOT);
    }

    @Override
    public Grain needs() {
      return needs;
    }

    @Override
    public Field field(Optional<Join> join, String time, Grain declared) {
      return new Field(join, SourceExpression.of(sql.formatted(truncated(time, declared))));
    }
  }

  /** A column of a time spine. */
  record Custom(String suffix, TimeSpine spine) implements TimeBucket {
    @Override
    public Grain needs() {
      return spine.grain();
    }

    @Override
    public Field field(Optional<Join> join, String time, Grain declared) {
      SourceExpression value = SourceExpression.of(column());
      Join.Key key =
          new Join.Key(
              new Field(join, SourceExpression.time(time, needs())),
              SourceExpression.time(spine.column(), needs()));
      return new Field(
          Optional.of(new Join(spine.source(), List.of(key), Optional.empty())), value);
    }

    /** Returns SQL for its value in a row of the spine. */
    String column() {
      return requireNonNull(spine.customGrains().get(suffix));
    }

    Facts facts() {
      return new Facts(spine.source(), spine.column(), needs());
    }

    @Override
    public String hash() {
      return field(Optional.empty(), "t", needs()).hash();
    }
  }

  /** Truncates a time whose type is not known here. The form for text suits every type. */
  private static String truncated(String time, Grain grain) {
    return TimeSql.truncate(Sql.enclose(time), SourceRelations.TimeType.TEXT, grain);
  }
}
