package dev.cairn.resolve;

import dev.cairn.model.Source;
import dev.cairn.text.Hashes;
import dev.cairn.time.Grain;

/** A source whose rows are placed in time by one of its time dimensions, at its declared grain. */
public record Facts(Source source, String time, Grain grain) {
  /** Returns the day that a row counts for: for monthly facts, the first of the month. */
  public SourceExpression day() {
    return SourceExpression.time(time, grain.finerThan(Grain.DAY) ? Grain.DAY : grain);
  }

  public String hash() {
    return Hashes.of(source.origin().hash(), SourceExpression.time(time, grain).hash());
  }
}
