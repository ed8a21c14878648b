package dev.cairn.plan;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Why days are recomputed. When several apply to a day, reports give the first. */
public enum Reason {
  MISSING,
  DEFINITION_CHANGED,
  /** An earlier release may have stored these days wrongly. The mark's source says how. */
  UPGRADED,
  FORCED,
  SOURCE_CHANGED,
  DIMENSION_CHANGED,
  UNVERIFIABLE;

  @JsonValue
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
