package dev.cairn.answer;

import dev.cairn.graph.MaterializationNode;
import dev.cairn.model.TableName;
import dev.cairn.plan.TableDesign;
import dev.cairn.time.DaySet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Chooses the stored tables for one query, be it of metrics or plain SQL, and keeps the reason for
 * each table's fate. The query's own code only has to say how a table would give its rows.
 */
public final class TableSelector {
  /** One way in which a table gives the rows of a query, or of a part of one. */
  public interface Candidate {
    TableName table();

    /** Returns the days that would still be read from the sources. */
    DaySet rest();

    /** Returns whether its rows are the query's groups already, and need no merging. */
    boolean isFinished();

    /** Returns the size of the table. */
    long bytes();
  }

  private static final Comparator<Candidate> BEST_FIRST =
      Comparator.comparingLong((Candidate one) -> one.rest().size())
          .thenComparing(one -> !one.isFinished())
          .thenComparingLong(Candidate::bytes);

  private final ServingCandidates servingCandidates;
  private final Map<TableName, TableChoice> choices = new LinkedHashMap<>();

  public TableSelector(ServingCandidates servingCandidates) {
    this.servingCandidates = servingCandidates;
    servingCandidates
        .inOtherZones()
        .forEach(
            target ->
                choices.put(
                    target.nodeStorage().wide(),
                    new TableChoice(
                        target.nodeStorage().wide(),
                        /* chosen= */ false,
                        "its days begin in the zone " + target.zone())));
  }

  /**
   * Returns the candidates that a query finds among the tables of all materializations, best first.
   */
  <C extends Candidate> List<C> amongTables(BiFunction<MaterializationNode, TableDesign, C> match) {
    return rank(
        servingCandidates.targets().stream()
            .flatMap(
                target ->
                    target.design().tables().stream()
                        .flatMap(
                            table ->
                                consider(table.name(), () -> match.apply(target, table)).stream()))
            .toList());
  }

  /** Does the same for their states. */
  <C extends Candidate> List<C> amongStates(Function<MaterializationNode, C> match) {
    return rank(
        servingCandidates.targets().stream()
            .flatMap(
                target ->
                    consider(target.design().statesTable(), () -> match.apply(target)).stream())
            .toList());
  }

  /** Returns what {@code match} makes of a table, or nothing if it throws {@link TableRejected}. */
  public <T> Optional<T> consider(TableName table, Supplier<T> match) {
    try {
      return Optional.of(match.get());
    } catch (TableRejected e) {
      reject(table, e.getMessage());
      return Optional.empty();
    }
  }

  /**
   * Puts first what leaves the fewest days to the sources, then what needs no merging, then the
   * smallest.
   */
  public <C extends Candidate> List<C> rank(List<C> candidates) {
    List<C> ranked = candidates.stream().sorted(BEST_FIRST).toList();
    ranked.stream()
        .skip(1)
        .forEach(other -> reject(other.table(), ranked.get(0).table() + " is fresher or smaller"));
    return ranked;
  }

  /** Notes that a candidate is used. {@code how} says what it gives. */
  public void choose(Candidate candidate, String how) {
    String rest =
        candidate.rest().isEmpty()
            ? ""
            : "; stale or missing days come from the source: " + candidate.rest();
    choices.put(
        candidate.table(), new TableChoice(candidate.table(), /* chosen= */ true, how + rest));
  }

  /** Notes why a table is of no use, unless another part of the query uses it. */
  public void reject(TableName table, String why) {
    choices.merge(
        table,
        new TableChoice(table, /* chosen= */ false, why),
        (old, next) -> old.chosen() ? old : next);
  }

  /** Does the same for a table that has no reason yet. */
  void passOver(TableName table, String why) {
    if (!choices.containsKey(table)) {
      reject(table, why);
    }
  }

  /** Returns what became of each table that was considered. */
  public List<TableChoice> choices() {
    return List.copyOf(choices.values());
  }
}
