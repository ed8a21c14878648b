package dev.cairn.model;

import dev.cairn.time.Grain;
import dev.cairn.time.Span;
import java.util.List;
import java.util.Optional;

/** How a metric gets its value. */
public sealed interface Calculation {
  /** Returns the name of the metric type. */
  String type();

  /** Returns the operands that group-bys and filters apply to. */
  List<Operand> operands();

  /** A measure as it is. */
  record Simple(Operand measure) implements Calculation {
    @Override
    public String type() {
      return "simple";
    }

    @Override
    public List<Operand> operands() {
      return List.of(measure);
    }
  }

  /** A simple metric that brings its own measure, over the named semantic model. */
  record Inline(Mention model, Measure measure, Gaps gaps) implements Calculation {
    @Override
    public String type() {
      return "simple";
    }

    @Override
    public List<Operand> operands() {
      return List.of();
    }
  }

  /** One operand divided by another. */
  record Ratio(Operand numerator, Operand denominator) implements Calculation {
    @Override
    public String type() {
      return "ratio";
    }

    @Override
    public List<Operand> operands() {
      return List.of(numerator, denominator);
    }
  }

  /** SQL over operands, by their aliases. */
  record Derived(Mention expr, List<Operand> operands) implements Calculation {
    public Derived {
      operands = List.copyOf(operands);
    }

    @Override
    public String type() {
      return "derived";
    }
  }

  /** A measure over a trailing window, the period so far or, with neither, all time so far. */
  record Cumulative(
      Operand measure, Optional<Span> window, Optional<Grain> toDate, PeriodAgg periodAgg)
      implements Calculation {
    @Override
    public String type() {
      return "cumulative";
    }

    @Override
    public List<Operand> operands() {
      return List.of(measure);
    }
  }

  /** Which of its points a coarser period shows of a cumulative metric. */
  enum PeriodAgg {
    FIRST,
    LAST,
    AVERAGE
  }

  /**
   * Conversion events, each credited to the latest base event of the same entity.
   *
   * @param rate whether the result is divided by the base measure
   */
  record Conversion(
      Operand base,
      Operand conversion,
      Mention entity,
      Optional<Span> window,
      boolean rate,
      List<Property> constants)
      implements Calculation {
    public Conversion {
      constants = List.copyOf(constants);
    }

    @Override
    public String type() {
      return "conversion";
    }

    @Override
    public List<Operand> operands() {
      return List.of(base);
    }
  }

  /** A dimension or entity that a base event and its conversion must share. */
  record Property(Mention base, Mention conversion) {}
}
