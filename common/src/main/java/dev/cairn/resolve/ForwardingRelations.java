package dev.cairn.resolve;

import dev.cairn.model.Source;
import dev.cairn.time.DaySet;
import java.util.function.UnaryOperator;

/** Relations that learn types and days from others, and differ only in how they name the rows. */
public abstract class ForwardingRelations implements SourceRelations {
  private final SourceRelations others;

  protected ForwardingRelations(SourceRelations others) {
    this.others = others;
  }

  @Override
  public String of(Source source) {
    return others.of(source);
  }

  @Override
  public TimeType timeType(Source source, String expr) {
    return others.timeType(source, expr);
  }

  @Override
  public final DaySet days(Source source, UnaryOperator<String> query) {
    return others.days(source, query);
  }

  @Override
  public final boolean decidesAlike(String filter) {
    return others.decidesAlike(filter);
  }
}
