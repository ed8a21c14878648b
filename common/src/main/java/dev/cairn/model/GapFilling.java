package dev.cairn.model;

import java.math.BigDecimal;
import java.util.Optional;

/**
 * What a metric shows where it has no rows.
 *
 * @param joinSpine whether every period of the time spine gets a row
 * @param fill the number that stands in for NULL
 */
public record GapFilling(boolean joinSpine, Optional<BigDecimal> fill) {
  public static final GapFilling KEEP = new GapFilling(/* joinSpine= */ false, Optional.empty());

  /** Returns these settings, completed by {@code other}. */
  public GapFilling or(GapFilling other) {
    return new GapFilling(joinSpine || other.joinSpine, fill.or(() -> other.fill));
  }
}
