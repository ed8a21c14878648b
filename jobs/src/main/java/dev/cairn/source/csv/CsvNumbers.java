package dev.cairn.source.csv;

import static dev.cairn.text.Sql.literal;

import java.util.Optional;
import java.util.regex.Pattern;

/** Numbers with a decimal point or comma and grouped thousands, in Java and in SQL alike. */
final class CsvNumbers {
  private static final Notation POINT = new Notation('.', "[, '\u00a0\u202f]");
  private static final Notation COMMA = new Notation(',', "[. '\u00a0\u202f]");

  private record Notation(Pattern number, Pattern groups) {
    Notation(char mark, String groups) {
      this(
          Pattern.compile(
              "^[-+\u2212]?(0|[1-9][0-9]*|[1-9][0-9]{0,2}(%s[0-9]{3})++)([%s][0-9]+)?([eE][-+]?[0-9]+)?$"
                  .formatted(groups, mark)),
          Pattern.compile(groups));
    }

    Optional<String> plain(String value) {
      return number.matcher(value).matches()
          ? Optional.of(
              groups.matcher(value).replaceAll("").replace(',', '.').replace('\u2212', '-'))
          : Optional.empty();
    }

    String fitsSql(String value) {
      return value + " RLIKE " + literal(number.pattern());
    }

    String plainSql(String value) {
      return "translate(regexp_replace(%s, %s, ''), ',\u2212', '.-')"
          .formatted(value, literal(groups.pattern()));
    }
  }

  private CsvNumbers() {}

  /**
   * Returns a number in plain form. Without a decimal mark to go by, it has to be the same number
   * by every mark that it fits, which 1200,25 is and 1,200 is not.
   */
  static Optional<String> plain(String value, Optional<String> mark) {
    if (mark.isPresent()) {
      return notation(mark.get()).plain(value);
    }
    Optional<String> byPoint = POINT.plain(value);
    Optional<String> byComma = COMMA.plain(value);
    return byPoint.isPresent() && byComma.isPresent() && !byPoint.equals(byComma)
        ? Optional.empty()
        : byPoint.or(() -> byComma);
  }

  /** Returns SQL that does the same for a column of such numbers. It reads 1.200 by its point. */
  static String plainSql(String value, Optional<String> mark) {
    return mark.map(given -> notation(given).plainSql(value))
        .orElse(
            "IF(%s AND NOT %s, %s, %s)"
                .formatted(
                    COMMA.fitsSql(value),
                    POINT.fitsSql(value),
                    COMMA.plainSql(value),
                    POINT.plainSql(value)));
  }

  private static Notation notation(String mark) {
    return mark.equals(",") ? COMMA : POINT;
  }
}
