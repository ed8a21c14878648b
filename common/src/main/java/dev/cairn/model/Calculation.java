package dev.cairn.model;

import dev.cairn.time.Span;
import java.util.List;
import java.util.Optional;

/** How a metric gets its value. */
public sealed interface Calculation {
  /** Returns the name of the metric type. */
  String type();

  /** Returns the operands that group-bys and filters apply to. */
  List<MetricInput> operands();

  /** A measure as it is. */
  record Simple(MetricInput measure) implements Calculation {
    @Override
    public String type() {
      return "simple";
    }

    @Override
    public List<MetricInput> operands() {
      return List.of(measure);
    }
  }

  /** A simple metric that brings its own measure, over the named semantic model. */
  record Inline(LocatedText model, Measure measure, GapFilling gaps) implements Calculation {
    @Override
    public String type() {
      return "simple";
    }

    @Override
    public List<MetricInput> operands() {
      return List.of();
    }
  }

  /** One operand divided by another. */
  record Ratio(MetricInput numerator, MetricInput denominator) implements Calculation {
    @Override
    public String type() {
      return "ratio";
    }

    @Override
    public List<MetricInput> operands() {
      return List.of(numerator, denominator);
    }
  }

  /** SQL over operands, by their aliases. */
  record Derived(LocatedText expr, List<MetricInput> operands) implements Calculation {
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
      MetricInput measure, Optional<Span> window, Optional<LocatedText> toDate, PeriodAgg periodAgg)
      implements Calculation {
    @Override
    public String type() {
      return "cumulative";
    }

    @Override
    public List<MetricInput> operands() {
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
      MetricInput base,
      MetricInput conversion,
      LocatedText entity,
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
    public List<MetricInput> operands() {
      return List.of(base);
    }
  }

  /** A dimension or entity that a base event and its conversion must share. */
  record Property(LocatedText base, LocatedText conversion) {}
}
