package dev.cairn.resolve;

import static dev.cairn.text.Sql.literal;

/** Dates as people write them, in the forms that leave no doubt which part is the month. */
final class DateFormats {
  private static final String MONTHS = "jan,feb,mar,apr,may,jun,jul,aug,sep,oct,nov,dec";
  private static final String MONTH =
      "(?i:%s|january|february|march|april|june|july|august|sept|september|october|november|december)\\.?"
          .formatted(MONTHS.replace(',', '|'));
  private static final String YEAR_FIRST = "^([0-9]{4})[/.]([0-9]{1,2})[/.]([0-9]{1,2})";
  private static final String MONTH_FIRST = "^(" + MONTH + ") ([0-9]{1,2}),? ";
  private static final String DAY_FIRST = "^([0-9]{1,2})\\.?[-/ ]" + MONTH + ",?[-/ ]([0-9]{4})";
  private static final String NO_MONTH = "(1[3-9]|2[0-9]|3[01])";
  private static final String LATE_DAY_FIRST = "^" + NO_MONTH + "[-/.]([0-9]{1,2})[-/.]([0-9]{4})";
  private static final String LATE_DAY_SECOND = "^([0-9]{1,2})[-/.]" + NO_MONTH + "[-/.]([0-9]{4})";

  private DateFormats() {}

  /**
   * Returns SQL that respells {@code 2025/01/02}, {@code 2 Jan 2025}, {@code January 2, 2025} or
   * {@code 31.01.2025} with the year first and dashes. A time that follows, and any other text,
   * stays as it is.
   */
  static String asIso(String text) {
    String month =
        "find_in_set(lower(regexp_extract(%s, '[A-Za-z]{3}', 0)), '%s')".formatted(text, MONTHS);
    String dashed = replace(text, YEAR_FIRST, "'$1-$2-$3'");
    dashed = replace(dashed, LATE_DAY_FIRST, "'$3-$2-$1'");
    dashed = replace(dashed, LATE_DAY_SECOND, "'$3-$1-$2'");
    String dayFirst = replace(dashed, MONTH_FIRST, "'$2 $1 '");
    return replace(dayFirst, DAY_FIRST, "concat('$2-', string(" + month + "), '-$1')");
  }

  private static String replace(String text, String pattern, String replacement) {
    return "regexp_replace(%s, %s, %s)".formatted(text, literal(pattern), replacement);
  }
}
