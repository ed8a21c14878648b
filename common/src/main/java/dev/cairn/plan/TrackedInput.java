package dev.cairn.plan;

import dev.cairn.model.Source;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.resolve.SourceUse;
import dev.cairn.text.Hashes;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One input whose changes a ledger tracks: a fact source, or a source that is joined to one.
 *
 * @param terms what is read of the facts, or of the joined source
 */
public record TrackedInput(
    Facts facts, Optional<Join> join, List<SourceExpression> terms, boolean spine) {
  public TrackedInput {
    terms = List.copyOf(terms);
  }

  public String key() {
    return key(facts, join);
  }

  public Source source() {
    return join.map(Join::target).orElse(facts.source());
  }

  /** Returns whether it is of facts that have a retention. */
  public boolean expires() {
    return join.isEmpty() && facts.source().retention().isPresent();
  }

  /** Returns the keys of the tracked inputs that cover one use of a source. */
  static Set<String> keysOf(SourceUse input) {
    return Stream.concat(Stream.of(Optional.<Join>empty()), joinsOf(input).map(Optional::of))
        .map(join -> key(input.facts(), join))
        .collect(Collectors.toSet());
  }

  /**
   * Returns what to track for some uses of sources. Those of one joined source all have the same
   * terms.
   */
  static List<TrackedInput> of(Collection<SourceUse> inputs) {
    Map<String, TrackedInput> trackedInputs = new LinkedHashMap<>();
    Map<String, Map<String, SourceExpression>> terms = new HashMap<>();
    for (SourceUse input : inputs) {
      Facts facts = input.facts();
      trackedInputs.merge(
          key(facts, Optional.empty()),
          new TrackedInput(facts, Optional.empty(), List.of(), input.spine()),
          (a, b) -> a.spine() ? b : a);
      joinsOf(input)
          .forEach(
              join ->
                  trackedInputs.putIfAbsent(
                      key(facts, Optional.of(join)),
                      new TrackedInput(facts, Optional.of(join), List.of(), /* spine= */ false)));
      Stream.concat(input.fields().stream(), joinsOf(input).flatMap(TrackedInput::fieldsOf))
          .forEach(
              field ->
                  terms
                      .computeIfAbsent(side(facts, field.join()), key -> new TreeMap<>())
                      .put(field.term().hash(), field.term()));
    }
    return trackedInputs.values().stream()
        .map(
            tracked ->
                tracked.reading(
                    terms.getOrDefault(side(tracked.facts(), tracked.join()), Map.of()).values()))
        .toList();
  }

  private TrackedInput reading(Collection<SourceExpression> read) {
    return new TrackedInput(facts, join, List.copyOf(read), spine);
  }

  private static Stream<Join> joinsOf(SourceUse input) {
    return input.fields().stream().flatMap(Field::joins).distinct();
  }

  /** Returns what a join reads on its left. */
  public static Stream<Field> fieldsOf(Join join) {
    return Stream.concat(
        join.keys().stream().map(Join.Key::left), join.validity().stream().map(Join.Validity::at));
  }

  /** Returns a hash of a join's right side, which several facts may share. */
  public static String targetOf(Join join) {
    return Hashes.of(
        join.target().origin().hash(),
        Hashes.ofUnordered(join.keys().stream().map(key -> key.right().hash())),
        join.validity().map(valid -> valid.start().hash() + valid.end().hash()).orElse(""));
  }

  private static String side(Facts facts, Optional<Join> join) {
    return join.map(TrackedInput::targetOf).orElseGet(facts::hash);
  }

  private static String key(Facts facts, Optional<Join> join) {
    return facts.hash() + join.map(known -> "+" + known.hash()).orElse("");
  }
}
