package dev.cairn.answer;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.plan.TableDesign;
import dev.cairn.resolve.AdHocQuery;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.DayMapping;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.resolve.SourceUse;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The days of one query that its sources can no longer give as tables hold them: their rows have
 * expired, or a materialization has closed them or keeps their dimension values. An answer takes
 * those days from such a table, or is refused.
 */
final class StoredOnlyDays {
  /**
   * Days of one input of a metric.
   *
   * @param keeper gives those of them that a materialization has, where not every table does
   * @param cause a sentence for the refusal
   */
  private record Claim(
      ResolvedQuery.MetricColumn metric,
      SourceUse input,
      DaySet days,
      Optional<Function<MaterializationNode, DaySet>> keeper,
      String cause) {
    /** Returns those of some days of the result that need the claimed days. */
    DaySet among(DaySet result) {
      // A table marks kept values on the days of its own rows, which an offset has moved.
      return input
          .reach()
          .affects(days)
          .plus(keeper.isPresent() ? days : DaySet.NONE)
          .intersect(result);
    }

    /** Returns the claim on those of its days that a materialization does not have. */
    Claim beyond(MaterializationNode target) {
      return new Claim(
          metric,
          input,
          keeper.map(own -> days.minus(own.apply(target))).orElse(DaySet.NONE),
          keeper,
          cause);
    }
  }

  private final ServingCandidates servingCandidates;
  private final LocalDate today;
  private final DaySet asked;
  private final Optional<ResolvedQuery> query;
  private final List<Claim> claims = new ArrayList<>();

  /** The days that one way of answering could not give, and the claims that are the cause. */
  private record Shortfall(DaySet days, List<Claim> causes) {}

  /** One for each way of answering that was turned down. */
  private final List<Shortfall> shortfalls = new ArrayList<>();

  StoredOnlyDays(ServingCandidates servingCandidates, AdHocQuery question, LocalDate today) {
    this.servingCandidates = servingCandidates;
    this.today = today;
    this.asked = question.touchedDays();
    this.query = question.resolved();
    for (ResolvedQuery.MetricColumn metric : query.map(ResolvedQuery::metrics).orElse(List.of())) {
      for (SourceUse input : metric.inputs()) {
        for (MaterializationNode target : servingCandidates.targets()) {
          claimExpired(metric, input, target);
          claimLapsed(metric, input, target);
          claimKept(metric, input, target);
          claimClosed(metric, input, target);
        }
        // A table of another zone cannot give the days that a source has lost, but it knows of
        // them.
        if (servingCandidates.targets().stream()
            .allMatch(target -> sameFacts(target, input).findAny().isEmpty())) {
          for (MaterializationNode target : servingCandidates.inOtherZones()) {
            claimExpired(metric, input, target);
            claimLapsed(metric, input, target);
          }
        }
      }
    }
  }

  /** Throws {@link TableRejected} unless a table's rows can be the answer. */
  void require(RollupScan exact) {
    TableDesign table = exact.match().table();
    DaySet unserved = table.time().isPresent() ? asked.minus(exact.stored()) : DaySet.NONE;
    // A table that has no days of its own totals just the rows that the source still has.
    boolean ofTheSource = exact.match().target().design().wide().time().isEmpty();
    requireWhole(
        shortfall(
            claim ->
                claim
                    .among(claim.keeper().isPresent() || !ofTheSource ? unserved : asked)
                    .plus(claim.beyond(exact.match().target()).among(asked))),
        /* alone= */ true);
  }

  /** Does the same for the states of one part of the query. */
  void require(StateAnswer.StateScan stateScan) {
    StateMatch part = stateScan.part();
    Facts facts = part.first().aggregate().facts();
    DayMapping reach = part.first().window().map(Formula.Window::reach).orElse(DayMapping.SAME_DAY);
    requireWhole(
        shortfall(
            claim ->
                claim.input().facts().equals(facts)
                        && leaves(claim.metric()).anyMatch(part.statesByLeaf()::containsKey)
                    ? reach
                        .affects(
                            claim
                                .days()
                                .minus(stateScan.stored())
                                .plus(claim.beyond(part.target()).days()))
                        .intersect(asked)
                    : DaySet.NONE),
        StateMatch.leavesOf(query.orElseThrow()).size() == 1);
  }

  /** Refuses a query that the sources alone cannot answer, and names what stops the best way. */
  void requireNone() {
    Shortfall ofSources = shortfall(claim -> claim.among(asked));
    if (ofSources.days().isEmpty()) {
      return;
    }
    shortfalls.add(0, ofSources);
    Grain coarsest =
        query.orElseThrow().times().stream()
            .map(ResolvedQuery.TimeColumn::grain)
            .filter(Grain.DAY::finerThan)
            .reduce((finer, coarser) -> coarser)
            .orElse(Grain.DAY);
    Shortfall least =
        Collections.min(
            shortfalls,
            Comparator.comparing((Shortfall way) -> way.days().widen(coarsest).last())
                .thenComparing(way -> way.causes().size()));
    LocalDate last = least.days().widen(coarsest).last();
    throw new UserError(
        ErrorCode.CANNOT_ANSWER,
        "%s\n%s --no-cache answers from what the sources hold now."
            .formatted(
                least.causes().stream()
                    .map(Claim::cause)
                    .distinct()
                    .collect(Collectors.joining("\n")),
                last.equals(DayRange.MAX)
                    ? "Every later day depends on those."
                    : "The first day that can be answered is %1$s, with --start-time %1$s."
                        .formatted(last.plusDays(1))));
  }

  private Shortfall shortfall(Function<Claim, DaySet> lacking) {
    return new Shortfall(
        DaySet.union(claims.stream().map(lacking)),
        claims.stream().filter(claim -> !lacking.apply(claim).isEmpty()).toList());
  }

  /** {@code alone} says that this way would answer all of the query on the other days. */
  private void requireWhole(Shortfall shortfall, boolean alone) {
    if (shortfall.days().isEmpty()) {
      return;
    }
    if (alone) {
      shortfalls.add(shortfall);
    }
    throw new TableRejected(
        "it lacks the expired rows, the closed numbers or the kept dimension values of "
            + shortfall.days());
  }

  private void claimExpired(
      ResolvedQuery.MetricColumn metric, SourceUse input, MaterializationNode target) {
    Source source = input.facts().source();
    if (source.retention().isEmpty() || sameFacts(target, input).findAny().isEmpty()) {
      return;
    }
    DaySet old = source.retention().get().expired(today);
    DaySet dropped =
        target
            .overlapping(
                held(target, coverage -> coverage.dropped(input.facts())), servingCandidates.zone())
            .intersect(old);
    if (!dropped.isEmpty()) {
      String cause =
          "Source '%s' no longer has the rows that %s was built from up to %s, and no table has those days as this query needs them."
              .formatted(source.name(), target.nodeStorage().wide(), dropped.last());
      claims.add(new Claim(metric, input, dropped, Optional.empty(), doubt(target).orElse(cause)));
    }
  }

  private void claimLapsed(
      ResolvedQuery.MetricColumn metric, SourceUse input, MaterializationNode target) {
    if (sameFacts(target, input).findAny().isEmpty() || !servingCandidates.hasSeenExpiry(target)) {
      return;
    }
    DaySet days =
        servingCandidates
            .find(target)
            .map(
                coverage ->
                    target.overlapping(coverage.lapsed(input.facts()), servingCandidates.zone()))
            .orElse(DaySet.NONE);
    if (!days.isEmpty()) {
      String cause =
          "Source '%s' no longer has the rows that %s was built from up to %s, which expired under an earlier retention. Declare a retention that they are past, and the stored days are used."
              .formatted(input.facts().source().name(), target.nodeStorage().wide(), days.last());
      claims.add(new Claim(metric, input, days, Optional.empty(), cause));
    }
  }

  private void claimKept(
      ResolvedQuery.MetricColumn metric, SourceUse input, MaterializationNode target) {
    if (!target.design().options().keepDimensions() || !measures(target, metric)) {
      return;
    }
    Set<String> stored =
        sameFacts(target, input)
            .flatMap(own -> own.fields().stream())
            .map(Field::hash)
            .collect(Collectors.toSet());
    input.fields().stream()
        .filter(field -> stored.contains(field.hash()))
        .flatMap(Field::joins)
        .map(join -> join.target().name())
        .distinct()
        .forEach(
            joined ->
                claims.add(
                    new Claim(
                        metric,
                        input,
                        held(target, coverage -> coverage.kept(joined)),
                        Optional.of(
                            other -> other.name().equals(target.name()) ? DaySet.ALL : DaySet.NONE),
                        doubt(target)
                            .orElse(
                                "%s keeps values that source '%s' has since changed, and cannot answer this query for those days. Run it if it is stale, or ask by its dimensions."
                                    .formatted(target.nodeStorage().wide(), joined)))));
  }

  /** Any materialization that closed those days before they changed has them. */
  private void claimClosed(
      ResolvedQuery.MetricColumn metric, SourceUse input, MaterializationNode target) {
    Function<MaterializationNode, DaySet> drift =
        other ->
            other.options().closing().isEmpty()
                ? DaySet.NONE
                : held(
                        other,
                        coverage ->
                            coverage.closed().changedFor(input).plus(coverage.closed().stale()))
                    .intersect(other.options().closing());
    DaySet days =
        target.options().closing().isEmpty() || !measures(target, metric)
            ? DaySet.NONE
            : drift.apply(target);
    if (!days.isEmpty()) {
      claims.add(
          new Claim(
              metric,
              input,
              days,
              Optional.of(drift),
              doubt(target).orElseGet(() -> driftOf(target, days))));
    }
  }

  private String driftOf(MaterializationNode target, DaySet days) {
    TableName wide = target.nodeStorage().wide();
    return servingCandidates.find(target).filter(FreshCoverage::redefined).isPresent()
        ? "%s has closed days that were built from another definition, and the sources may now differ there. Run it first, with --adopt if the new one means the same."
            .formatted(wide)
        : "%s has closed days on which the sources now differ (%s), and cannot answer this query for those days. Ask by its dimensions."
            .formatted(wide, days.contains(DayRange.MIN) ? "up to " + days.last() : days);
  }

  /** A materialization that is built and cannot be looked at may hold any day. */
  private DaySet held(MaterializationNode target, Function<FreshCoverage, DaySet> days) {
    return servingCandidates
        .find(target)
        .map(days)
        .orElse(servingCandidates.failure(target).isPresent() ? DaySet.ALL : DaySet.NONE);
  }

  private Optional<String> doubt(MaterializationNode target) {
    return servingCandidates
        .failure(target)
        .map(
            why ->
                "%s may hold history that the sources have lost, but %s"
                    .formatted(target.nodeStorage().wide(), why));
  }

  private static Stream<SourceUse> sameFacts(MaterializationNode target, SourceUse input) {
    return target.design().inputs().stream()
        .filter(own -> own.facts().hash().equals(input.facts().hash()));
  }

  /** Returns whether a materialization has a metric, or another one of the same measure. */
  private static boolean measures(MaterializationNode target, ResolvedQuery.MetricColumn metric) {
    Set<List<Object>> wanted =
        leaves(metric).map(StoredOnlyDays::measure).collect(Collectors.toSet());
    return target.design().wide().query().metrics().stream()
        .anyMatch(
            own ->
                own.name().equals(metric.name())
                    || leaves(own).map(StoredOnlyDays::measure).anyMatch(wanted::contains));
  }

  private static List<Object> measure(Formula.Leaf leaf) {
    Aggregate aggregate = leaf.aggregate();
    return List.of(
        aggregate.facts().hash(),
        SourceExpression.of(aggregate.expr()).hash(),
        aggregate.aggregation());
  }

  private static Stream<Formula.Leaf> leaves(ResolvedQuery.MetricColumn metric) {
    return metric.formula().stream().flatMap(Formula::leaves);
  }
}
