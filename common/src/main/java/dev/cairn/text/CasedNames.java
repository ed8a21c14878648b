package dev.cairn.text;

import dev.cairn.text.SqlTokens.Kind;
import dev.cairn.text.SqlTokens.Token;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Finds the names whose letter case is data, which a hash of the SQL does not see: the key in
 * {@code tags.Red} or {@code payload:Red}, and the names that UNPIVOT or {@code to_json} turn into
 * text.
 */
public final class CasedNames {
  static final Pattern MARK = Pattern.compile("/\\*case [0-9a-f]{24}\\*/");

  private static final Pattern MAKES_MAP = Pattern.compile("(?i)(\\b|_)map(\\b|_)");
  private static final Set<String> PRINTS_FIELDS = Set.of("to_json", "to_xml", "to_variant_object");
  private static final Set<String> KEYWORDS = Set.of("as", "for", "in", "select", "from", "where");

  private final List<Token> words;
  private final BooleanSupplier hasMaps;
  private final boolean printsFields;
  private final boolean printsEveryName;

  private CasedNames(String sql, BooleanSupplier hasMaps) {
    this.words = SqlTokens.words(sql);
    this.hasMaps = hasMaps;
    this.printsFields = !Collections.disjoint(SqlTokens.names(sql), PRINTS_FIELDS);
    this.printsEveryName = printsFields && hasStructOfAll();
  }

  /**
   * Returns those that have a capital letter, and their other spellings, in order. It may take a
   * field or a column for a key.
   *
   * @param maps the columns that are or hold a map, in lower case. It is seldom asked
   */
  public static List<String> in(String sql, Supplier<Set<String>> maps) {
    CasedNames names =
        new CasedNames(
            sql,
            () ->
                MAKES_MAP.matcher(sql).find()
                    || !Collections.disjoint(SqlTokens.names(sql), maps.get()));
    List<String> capitals = names.find(CasedNames::hasCapital);
    return names.find(name -> capitals.stream().anyMatch(name::equalsIgnoreCase));
  }

  /** Returns all whose case is data for some types of the columns, in order. */
  public static List<String> possibleIn(String sql) {
    return new CasedNames(sql, () -> true).find(name -> true);
  }

  /** Returns a comment that gives SQL with this spelling a hash of its own. */
  public static String mark(List<String> names) {
    return "/*case " + Hashes.of(names) + "*/";
  }

  public static boolean hasMark(String sql) {
    return MARK.matcher(sql).find();
  }

  public static boolean hasCapital(String name) {
    return !name.equals(name.toLowerCase(Locale.ROOT));
  }

  private List<String> find(Predicate<String> wanted) {
    List<String> found = new ArrayList<>();
    boolean unpivot = false;
    boolean path = false;
    int listed = 0;
    int typed = 0;
    for (int i = 0; i < words.size(); i++) {
      String before = word(i - 1);
      switch (word(i)) {
        case "unpivot" -> unpivot = true;
        case "(" -> {
          listed += listed > 0 || unpivot || (printsFields && before.equals("struct")) ? 1 : 0;
          unpivot = false;
        }
        case ")" -> listed = Math.max(0, listed - 1);
        case "<" -> typed += typed > 0 || before.equals("struct") ? 1 : 0;
        case ">" -> typed = Math.max(0, typed - 1);
        default -> {}
      }
      Token token = words.get(i);
      if (token.kind() != Kind.NAME || word(i + 1).equals("(")) {
        continue;
      }
      String name = token.text().replace("`", "");
      boolean field = before.equals(".");
      path = field ? path : before.equals(":") && !word(i - 2).equals(":") && typed == 0;
      if (wanted.test(name)
          && (path
              || ((listed > 0 || printsEveryName) && !KEYWORDS.contains(word(i)))
              || (typed > 0 && printsFields && isFieldOfType(i))
              || (field && hasMaps.getAsBoolean()))) {
        found.add(name);
      }
    }
    return found;
  }

  /** The fields of {@code struct(*)} or {@code struct(t.*)} can be named anywhere in the SQL. */
  private boolean hasStructOfAll() {
    int depth = 0;
    for (int i = 0; i < words.size(); i++) {
      if (word(i).equals("(") && (depth > 0 || word(i - 1).equals("struct"))) {
        depth++;
      } else if (word(i).equals(")") && depth > 0) {
        depth--;
      } else if (word(i).equals("*") && depth > 0 && word(i - 1).matches("[(,.]")) {
        return true;
      }
    }
    return false;
  }

  private boolean isFieldOfType(int i) {
    return word(i - 1).matches("[<,]") && !word(i + 1).matches("[<>,]");
  }

  private String word(int i) {
    return i < 0 || i >= words.size() ? "" : words.get(i).text().toLowerCase(Locale.ROOT);
  }
}
