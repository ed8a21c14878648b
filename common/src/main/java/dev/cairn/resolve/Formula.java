package dev.cairn.resolve;

import dev.cairn.time.Grain;
import dev.cairn.time.Span;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A metric that can be put together from aggregates of single days. Most metrics have this form,
 * and it is what lets stored states and one shared scan serve them.
 */
public sealed interface Formula {
  Stream<Leaf> leaves();

  /** An aggregate over the rows of each period or, with a window, of the days up to each day. */
  record Leaf(Aggregate aggregate, Optional<Window> window) implements Formula {
    @Override
    public Stream<Leaf> leaves() {
      return Stream.of(this);
    }
  }

  /**
   * An expression over other formulas.
   *
   * @param inputs all inputs, whether the expression names them or not
   * @param needsAll whether a group needs a row from every input, or from any one
   */
  record Derived(SqlTemplate<Formula> expr, List<Formula> inputs, boolean needsAll)
      implements Formula {
    public Derived {
      inputs = List.copyOf(inputs);
    }

    @Override
    public Stream<Leaf> leaves() {
      return inputs.stream().flatMap(Formula::leaves);
    }

    /** Visits each input once. A record's own would do so again for each hole, at every level. */
    @Override
    public boolean equals(@Nullable Object other) {
      return this == other
          || (other instanceof Derived derived
              && needsAll == derived.needsAll
              && expr.pieces().equals(derived.expr.pieces())
              && inputs.equals(derived.inputs)
              && positions().equals(derived.positions()));
    }

    @Override
    public int hashCode() {
      return Objects.hash(expr.pieces(), inputs, needsAll);
    }

    /** Returns the expression with each input's index in its holes. */
    public SqlTemplate<Integer> positions() {
      return expr.map(inputs::indexOf);
    }
  }

  /**
   * The days that feed the day {@code t} of a cumulative metric: {@code (t - length, t]}, or from
   * the start of {@code t}'s period, or with neither, all days up to {@code t}.
   *
   * @param spine the table whose days are the only values of {@code t}, if there is one
   */
  record Window(Optional<Span> length, Optional<Grain> toDate, Optional<Facts> spine) {

    public DayMapping reach() {
      return length
          .map(DayMapping::trailing)
          .or(() -> toDate.map(DayMapping::toDate))
          .orElse(DayMapping.ALL_EARLIER);
    }
  }
}
