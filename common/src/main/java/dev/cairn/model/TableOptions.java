package dev.cairn.model;

import dev.cairn.text.Hashes;
import dev.cairn.text.SqlTokens;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import dev.cairn.time.Span;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Cairn's own keys of a materialization.
 *
 * @param firstDay the earliest day to build
 * @param lookback how many recent days to recompute for a source that cannot be inspected
 * @param keepDimensions whether built days keep their dimension values when a joined source changes
 * @param closedThrough the last day that is built once and then kept
 * @param keepChanges how long the change record keeps a change. With zero, none is recorded
 * @param renamedFrom the name under which its tables may have been built
 */
public record TableOptions(
    Optional<String> partitionBy,
    List<String> clusterBy,
    Optional<LocalDate> firstDay,
    Optional<Span> lookback,
    Optional<Span> ttl,
    boolean keepStates,
    boolean keepDimensions,
    List<Check> checks,
    Optional<LocalDate> closedThrough,
    Span keepChanges,
    Optional<String> renamedFrom) {
  public static final Span KEEP_CHANGES = new Span(400, Grain.DAY);

  public static final TableOptions DEFAULTS =
      new TableOptions(
          Optional.empty(),
          List.of(),
          Optional.empty(),
          Optional.empty(),
          Optional.empty(),
          /* keepStates= */ false,
          /* keepDimensions= */ false,
          List.of(),
          Optional.empty(),
          KEEP_CHANGES,
          Optional.empty());

  /** SQL over the wide table's columns that must not be false on any new row. */
  public record Check(String name, String expr, Position position) {
    public String hash() {
      return Hashes.of(SqlTokens.canonical(expr));
    }

    /** Returns the expr with other SQL in the place of each {@code previous(column)}. */
    public String withPrevious(UnaryOperator<String> column) {
      List<SqlTokens.Token> tokens = SqlTokens.of(expr);
      List<Integer> words =
          IntStream.range(0, tokens.size())
              .filter(i -> tokens.get(i).kind() != SqlTokens.Kind.BLANK)
              .boxed()
              .toList();
      List<String> pieces = new ArrayList<>(tokens.stream().map(SqlTokens.Token::text).toList());
      for (int i = 0; i + 3 < words.size(); i++) {
        List<SqlTokens.Token> call = words.subList(i, i + 4).stream().map(tokens::get).toList();
        if (call.get(0).text().equalsIgnoreCase("previous")
            && call.get(1).text().equals("(")
            && call.get(2).kind() == SqlTokens.Kind.NAME
            && call.get(3).text().equals(")")) {
          Collections.fill(pieces.subList(words.get(i), words.get(i + 3) + 1), "");
          pieces.set(words.get(i), column.apply(call.get(2).name()));
        }
      }
      return String.join("", pieces);
    }

    /** Returns the columns that it calls {@code previous} on, in lower case. */
    public Set<String> previous() {
      Set<String> columns = new TreeSet<>();
      var unused = withPrevious(column -> String.valueOf(columns.add(column)));
      return columns;
    }
  }

  public TableOptions {
    clusterBy = List.copyOf(clusterBy);
    checks = List.copyOf(checks);
  }

  /** Returns the days up to {@link #closedThrough}, whether they are built or not. */
  public DaySet closing() {
    return closedThrough.map(DaySet::through).orElse(DaySet.NONE).minus(DaySet.UNTIMED);
  }

  /** Returns the days that are past the {@link #ttl}. */
  public DaySet pastTtl(LocalDate today) {
    return ttl.map(kept -> DaySet.before(kept.before(today))).orElse(DaySet.NONE);
  }

  /** Returns the moment before which changes are no longer kept. */
  public Instant changesKeptFrom(LocalDate today, ZoneId zone) {
    return (keepChanges.count() == 0 ? today.plusDays(1) : keepChanges.before(today))
        .atStartOfDay(zone)
        .toInstant();
  }
}
