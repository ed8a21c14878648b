package dev.cairn.text;

import static java.util.stream.Collectors.joining;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * SQL that may name the days it is run for. Only dates fill it, and each takes the form that its
 * place calls for, so a value is never more than a value.
 *
 * @param pieces the text around the holes
 */
public record DayTemplate(List<String> pieces, List<Hole> holes) {
  /** Stands for the day, or the start of the range, while a query is examined. */
  public static final LocalDate SOME_START = LocalDate.of(7321, 7, 17);

  /** Stands for the end of the range. */
  public static final LocalDate SOME_END = LocalDate.of(7321, 8, 19);

  private static final Pattern HOLE = Pattern.compile("\\{\\{-?+\\s*+([A-Za-z_][^{}]*+)}}");

  /** What a template can name. */
  public enum Variable {
    DS,
    DS_NODASH,
    START_DATE,
    START_DATE_NODASH,
    END_DATE,
    END_DATE_NODASH,
    START_DATETIME,
    START_DATETIME_WITH_TZ,
    START_TIMESTAMP,
    END_DATETIME,
    END_DATETIME_WITH_TZ,
    END_TIMESTAMP;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }

    private boolean isCompact() {
      return name().endsWith("NODASH");
    }

    private boolean isTime() {
      return name().contains("TIME");
    }

    /** A time names no zone, since the session's is the one in which days are cut. */
    private String text(LocalDate first, LocalDate last) {
      boolean end = name().startsWith("END");
      String day = (end ? last : first).toString();
      if (isTime()) {
        return day + (end ? "T23:59:59.999999" : "T00:00:00");
      }
      return isCompact() ? day.replace("-", "") : day;
    }
  }

  /** {@code form} is SQL with {@code %s} for the date's digits. */
  public record Hole(Variable variable, String form) {}

  /** Hears what is wrong, and at which offset. */
  public interface Mistakes {
    void add(int offset, String message);
  }

  public DayTemplate {
    pieces = List.copyOf(pieces);
    holes = List.copyOf(holes);
  }

  /** Returns a statement without the semicolon and the comments that follow it. */
  public static String withoutSemicolon(String sql) {
    List<SqlTokens.Token> tokens = new ArrayList<>(SqlTokens.of(sql));
    while (!tokens.isEmpty()
        && (tokens.get(tokens.size() - 1).kind() == SqlTokens.Kind.BLANK
            || tokens.get(tokens.size() - 1).text().equals(";"))) {
      tokens.remove(tokens.size() - 1);
    }
    return tokens.stream().map(SqlTokens.Token::text).collect(joining());
  }

  /** Reads one statement. */
  public static DayTemplate parse(String statement, Mistakes mistakes) {
    String text = withoutSemicolon(statement);
    // With words in place of the templates, the tokens show what each one stands in.
    String masked = HOLE.matcher(text).replaceAll(match -> "x".repeat(match.group().length()));
    NavigableMap<Integer, SqlTokens.Token> tokens = new TreeMap<>();
    int offset = 0;

    for (SqlTokens.Token token : SqlTokens.of(masked)) {
      if (token.kind() != SqlTokens.Kind.BLANK) {
        tokens.put(offset, token);
      }
      offset += token.text().length();
    }
    List<String> pieces = new ArrayList<>();
    List<Hole> holes = new ArrayList<>();
    int done = 0;
    for (Matcher match = HOLE.matcher(text); match.find(); ) {
      Optional<Hole> hole = hole(match, tokens, mistakes);
      if (hole.isPresent()) {
        pieces.add(text.substring(done, match.start()));
        holes.add(hole.get());
        done = match.end();
      }
    }
    pieces.add(text.substring(done));
    return new DayTemplate(pieces, holes);
  }

  private static Optional<Hole> hole(
      Matcher match, NavigableMap<Integer, SqlTokens.Token> tokens, Mistakes mistakes) {
    var around = tokens.floorEntry(match.start());
    if (around == null || around.getKey() + around.getValue().text().length() < match.end()) {
      return Optional.empty();
    }
    String name = match.group(1).replaceFirst("-\\z", "").strip();
    List<String> known = Arrays.stream(Variable.values()).map(Variable::label).toList();
    if (!known.contains(name.toLowerCase(Locale.ROOT))) {
      mistakes.add(
          match.start(),
          "Unknown template {{ %s }}. Use one of %s, and SQL's own functions to move a date."
              .formatted(name, String.join(", ", known)));
      return Optional.empty();
    }
    Variable variable = Variable.valueOf(name.toUpperCase(Locale.ROOT));
    if (around.getValue().kind() == SqlTokens.Kind.TEXT) {
      return Optional.of(new Hole(variable, "%s"));
    }
    if (around.getValue().text().length() > match.group().length()) {
      mistakes.add(
          match.start(),
          "{{ %s }} is part of a name here. It can only be a value.".formatted(name));
      return Optional.empty();
    }
    var before = tokens.lowerEntry(match.start());
    boolean typed = before != null && before.getValue().text().matches("(?i)date|timestamp\\w*");
    String form = variable.isTime() ? "CAST('%s' AS TIMESTAMP)" : "DATE '%s'";
    return Optional.of(new Hole(variable, variable.isCompact() ? "%s" : typed ? "'%s'" : form));
  }

  /** Returns whether the result depends on the days that it is run for. */
  public boolean dated() {
    return !holes.isEmpty();
  }

  /** Returns whether the query stands for one day, and not for a range. */
  public boolean daily() {
    return holes.stream().anyMatch(hole -> hole.variable().label().startsWith("ds"));
  }

  /** Returns the SQL for the days from {@code first} to {@code last}. */
  public String render(LocalDate first, LocalDate last) {
    StringBuilder sql = new StringBuilder(pieces.get(0));
    for (int i = 0; i < holes.size(); i++) {
      Hole hole = holes.get(i);
      sql.append(hole.form().formatted(hole.variable().text(first, last)))
          .append(pieces.get(i + 1));
    }
    return sql.toString();
  }

  /** Returns whether some SQL has one of the days of {@link #sample} in it. */
  public static boolean isSample(String sql) {
    return Stream.of(SOME_START, SOME_END)
        .map(LocalDate::toString)
        .anyMatch(day -> sql.contains(day) || sql.contains(day.replace("-", "")));
  }

  /** Returns the SQL with days in it that no real query names. */
  public String sample() {
    return render(SOME_START, daily() ? SOME_START : SOME_END);
  }
}
