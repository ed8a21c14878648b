package dev.cairn.source.sql;

import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.model.TableName;
import dev.cairn.platform.HostEnvironment;
import dev.cairn.text.SparkVariables;
import dev.cairn.text.Sql;
import dev.cairn.text.SqlTokens;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** A query as Spark's parser sees it: the tables it names, and the functions it calls. */
public final class ParsedSql {
  /**
   * One mention of a table, from {@code start} up to {@code end} in code points.
   *
   * @param timeTravel whether the query itself picks the version
   */
  public record Mention(TableName name, int start, int end, boolean aliased, boolean timeTravel) {}

  private record Edit(int start, int end, String text) {}

  private final String sql;
  private final SqlParts parts;
  private final List<Mention> mentions;

  public ParsedSql(String sql) {
    this(sql, ParsedSql::partsOf);
  }

  /** The parser fills in variables too, which would move the places that it reports. */
  ParsedSql(String sql, Function<String, SqlParts> parser) {
    this.sql = SparkVariables.escape(sql);
    this.parts = parser.apply(this.sql);
    this.mentions =
        parts.tables().stream().sorted(Comparator.comparingInt(Mention::start)).toList();
  }

  /**
   * The parser's plans are among the internals that a vendor may change, and its grammar is not.
   */
  private static SqlParts partsOf(String sql) {
    try {
      return HostEnvironment.thin() ? SyntaxParts.of(sql) : PlanParts.of(sql);
    } catch (LinkageError e) {
      return SyntaxParts.of(sql);
    }
  }

  public List<Mention> mentions() {
    return mentions;
  }

  public String text() {
    return sql;
  }

  /** Returns the tables that it reads at their latest version. */
  public List<TableName> tables() {
    return mentions.stream()
        .filter(mention -> !mention.timeTravel())
        .map(Mention::name)
        .distinct()
        .toList();
  }

  /** Returns the query with the tables replaced that have a replacement and no time travel. */
  public String replace(Function<TableName, Optional<String>> replacement) {
    return edit(
        mention -> mention.timeTravel() ? Optional.empty() : replacement.apply(mention.name()));
  }

  /**
   * Returns the query with each table replaced. One whose version it picks is {@code travelled}.
   */
  public String replaceTables(
      Function<TableName, String> latest, Function<TableName, String> travelled) {
    return replaceTables(
        mention ->
            !mention.timeTravel()
                ? latest.apply(mention.name())
                : mention.name().table().contains("/")
                    ? mention.name().sql()
                    : travelled.apply(mention.name()));
  }

  public String replaceTables(Function<Mention, String> replacement) {
    return edit(mention -> Optional.of(replacement.apply(mention)));
  }

  /** Columns can still be qualified by a table's old name, with its schema or without. */
  private String edit(Function<Mention, Optional<String>> replacement) {

    List<Edit> edits = new ArrayList<>();
    Set<TableName> renamed = new HashSet<>();
    for (Mention mention : mentions) {
      boolean bare = !mention.aliased() && !mention.timeTravel() && !followsTableKeyword(mention);
      replacement
          .apply(mention)
          .ifPresent(
              text -> {
                edits.add(
                    new Edit(
                        mention.start(),
                        mention.end(),
                        text + (bare ? " AS " + quote(mention.name().table()) : "")));
                if (bare && mention.name().parts().size() == 2) {
                  renamed.add(mention.name());
                }
              });
    }
    for (SqlParts.Named column : parts.columns()) {
      if (renamed.stream().anyMatch(new TableName(column.name().subList(0, 2))::sameAs)) {
        edits.add(
            new Edit(
                column.start(),
                column.end(),
                column.name().stream().skip(1).map(Sql::quote).collect(joining("."))));
      }
    }
    return apply(edits);
  }

  /** {@code TABLE t} takes no alias. */
  private boolean followsTableKeyword(Mention mention) {
    String before = text(0, mention.start()).stripTrailing();
    return before.regionMatches(
            true, before.length() - "table".length(), "table", 0, "table".length())
        && SqlTokens.canonical(before).matches("(?s)(.* )?table");
  }

  private String apply(List<Edit> edits) {
    edits.sort(Comparator.comparingInt(Edit::start));
    StringBuilder text = new StringBuilder();
    int done = 0;
    for (Edit edit : edits.stream().distinct().toList()) {
      text.append(sql, done, sql.offsetByCodePoints(0, edit.start())).append(edit.text());
      done = sql.offsetByCodePoints(0, edit.end());
    }
    return text.append(sql.substring(done)).toString();
  }

  /** Returns the names of the functions that it calls, in lower case. */
  Set<String> calls() {
    return parts.calls();
  }

  /** Returns the same for those that stand in the place of a table. */
  Set<String> tableCalls() {
    return parts.tableCalls();
  }

  /**
   * Returns the query with a constant for each column such as {@code now() AS loaded_at} that
   * nothing reads, so that the clock no longer keeps it from being repeatable.
   *
   * @param read the names that its readers use, in lower case
   */
  public String withoutStamps(Set<String> read) {
    List<String> words =
        SqlTokens.of(sql).stream()
            .filter(token -> token.kind() == SqlTokens.Kind.NAME)
            .map(SqlTokens.Token::name)
            .toList();
    List<Edit> edits = new ArrayList<>();
    for (SqlParts.Named value : parts.aliased()) {
      String name = value.name().get(0).toLowerCase(Locale.ROOT);
      if (!read.contains(name)
          && Collections.frequency(words, name) == 1
          && Repeatability.CLOCKS.contains(
              text(value.start(), value.end())
                  .replaceFirst("\\s*\\(\\s*\\)$", "")
                  .toLowerCase(Locale.ROOT))) {
        edits.add(new Edit(value.start(), value.end(), "TIMESTAMP '1970-01-01'"));
      }
    }
    return apply(edits);
  }

  private String text(int start, int end) {
    return sql.substring(sql.offsetByCodePoints(0, start), sql.offsetByCodePoints(0, end));
  }

  /** Returns whether the query names any table but those given. */
  public boolean readsOtherThan(String table) {
    return mentions.stream().anyMatch(mention -> !mention.name().toString().equals(table));
  }
}
