package dev.cairn.source.csv;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** What the values of one CSV column have in common. The missing ones do not count. */
@SuppressWarnings("EnumOrdinal") // Every value is counted, so the counts are not boxed.
final class CsvValues implements Serializable {
  private static final long serialVersionUID = 1;

  /** What exports write in a numeric column for a missing value. In a column of text it is text. */
  static final List<String> MISSING =
      List.of("", "null", "na", "n/a", "#n/a", "nan", "none", "-", "\\n");

  /** Digits with the separators, signs and units of a spreadsheet's number formats. */
  private static final Pattern FORMATTED =
      Pattern.compile(
          "[-+(\u2212]?\\p{Sc}? ?-?[0-9]+([,'\u00a0\u202f][0-9]+)*([.,][0-9]+)?[ \u00a0]?[\\p{Sc}%]?[)-]?|-?[0-9]{1,3}([. ][0-9]{3})+(,[0-9]+)?");

  private static final Pattern PLAIN =
      Pattern.compile("[-+]?(?=\\.?[0-9])(0|[1-9][0-9]*)?(?:\\.([0-9]+))?([eE][-+]?[0-9]+)?");

  /** Shows that digits are a code and no amount: 01234, or C536379. */
  private static final Pattern CODE =
      Pattern.compile("0[0-9]+|\\p{L}[-\\p{L}_]*[0-9][-\\p{L}0-9_ ]*");

  private static final Pattern THOUSANDS = Pattern.compile("-?[1-9][0-9]{0,2}\\.[0-9]{3}");
  private static final Pattern DECIMAL_COMMA = Pattern.compile("-?[0-9.]+,([0-9]{1,2}|[0-9]{4,})");

  /** What people would not sort by the alphabet: 007, 12 kg, or a date that is not ISO 8601. */
  private static final Pattern NUMERAL =
      Pattern.compile(
          "[-+]?[0-9][0-9.,]*+( ?[\\p{L}%]{1,5})?|(?![0-9]{4}-)[0-9]{1,4}[-/. ]\\w{1,9}[-/. ][0-9]{1,4}( .*)?");

  /** The kinds of value. One value can be of several. */
  enum Kind {
    ANY,
    NUMBER,
    FRACTION,
    EXPONENT,
    /** A number such as 1.234, whose point may separate thousands. */
    THOUSANDS,
    /** A number that is not in plain form, such as 1200,25 or 1 200. */
    RESPELLED,
    /** Such a number with spaces or points in it, as phone numbers and addresses have too. */
    SPACED,
    NUMERAL,
    DIGITS,
    FORMATTED,
    DECIMAL_COMMA,
    CODE,
    BOOLEAN,
    /** Anything but a number or digits. */
    STRAY
  }

  private final long[] counts = new long[Kind.values().length];
  private final TreeMap<Kind, String> examples = new TreeMap<>();
  private int whole;
  private int scale;
  private int shortest = Integer.MAX_VALUE;
  private int longest;

  /** {@code mark} is the decimal mark, if the options name it. */
  void add(String value, Optional<String> mark) {
    if (MISSING.contains(value.toLowerCase(Locale.ROOT))) {
      return;
    }
    count(Kind.ANY, /* applies= */ true);
    shortest = Math.min(shortest, value.length());
    longest = Math.max(longest, value.length());
    count(Kind.DIGITS, StringUtils.isNumeric(value));
    Matcher plain = PLAIN.matcher(value);
    boolean respelled = mark.isPresent() || !plain.matches();
    if (!respelled || plain.reset(CsvNumbers.plain(value, mark).orElse("")).matches()) {
      if (respelled && mark.isEmpty()) {
        count(Kind.RESPELLED, /* applies= */ true);
        if (StringUtils.containsAny(value, ' ', '.')) {
          note(Kind.SPACED, value);
        }
        count(Kind.DECIMAL_COMMA, DECIMAL_COMMA.matcher(value).matches());
      }
      count(Kind.NUMERAL, /* applies= */ true);
      count(Kind.NUMBER, /* applies= */ true);
      count(Kind.FORMATTED, /* applies= */ true);
      count(Kind.FRACTION, plain.group(2) != null);
      count(Kind.EXPONENT, plain.group(3) != null);
      whole = Math.max(whole, plain.end(1) - plain.start(1));
      scale = Math.max(scale, plain.end(2) - plain.start(2));
      if (plain.end(2) - plain.start(2) == 3 && THOUSANDS.matcher(value).matches()) {
        note(Kind.THOUSANDS, value);
      }
      return;
    }
    count(Kind.NUMERAL, NUMERAL.matcher(value).matches());
    count(Kind.BOOLEAN, value.equalsIgnoreCase("true") || value.equalsIgnoreCase("false"));
    // Once a column has shown itself to be words, the patterns have nothing to add.
    count(
        Kind.FORMATTED,
        count(Kind.FORMATTED) == count(Kind.ANY) - 1 && FORMATTED.matcher(value).matches());
    count(Kind.DECIMAL_COMMA, all(Kind.FORMATTED) && DECIMAL_COMMA.matcher(value).matches());
    count(Kind.CODE, count(Kind.CODE) == 0 && CODE.matcher(value).matches());
    if (!value.chars().allMatch(c -> (c >= '0' && c <= '9') || c == '+' || c == '-')
        && !(mark.isEmpty() && value.chars().allMatch(c -> (c >= '0' && c <= '9') || c == '.'))) {
      note(Kind.STRAY, value);
    }
  }

  void add(CsvValues other) {
    Arrays.setAll(counts, i -> counts[i] + other.counts[i]);
    other.examples.forEach(this::keep);
    whole = Math.max(whole, other.whole);
    scale = Math.max(scale, other.scale);
    shortest = Math.min(shortest, other.shortest);
    longest = Math.max(longest, other.longest);
  }

  /** Returns whether the values look like numbers or dates, but have another order as text. */
  boolean sortWrongAsText() {
    return 2 * count(Kind.NUMERAL) >= count(Kind.ANY) && !(all(Kind.DIGITS) && shortest == longest);
  }

  long count(Kind kind) {
    return counts[kind.ordinal()];
  }

  boolean all(Kind kind) {
    return count(kind) == count(Kind.ANY);
  }

  boolean most(Kind kind) {
    return 2 * count(kind) > count(Kind.ANY);
  }

  Optional<String> example(Kind kind) {
    return Optional.ofNullable(examples.get(kind));
  }

  /** Returns the most digits before a decimal mark. */
  int whole() {
    return whole;
  }

  /** Returns the most digits after a decimal mark. */
  int scale() {
    return scale;
  }

  private void count(Kind kind, boolean applies) {
    counts[kind.ordinal()] += applies ? 1 : 0;
  }

  private void note(Kind kind, String value) {
    count(kind, /* applies= */ true);
    keep(kind, value);
  }

  /** The least value is the same example in whatever order the files are read. */
  private void keep(Kind kind, String value) {
    examples.merge(kind, value, (one, other) -> one.compareTo(other) <= 0 ? one : other);
  }
}
