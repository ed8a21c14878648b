package dev.cairn.aggregate;

/** What a state keeps of a group's values. The names feed the stored hashes. */
public enum StateKind implements Reduction {
  /** How many are not NULL. */
  COUNT,
  SUM,
  /** The sum inside an average, which is floating point unless the values are decimals. */
  TOTAL,
  MIN,
  MAX,
  /** An array of {@code (value, n)}: each distinct value, with how often it occurs. */
  VALUES;

  /** Returns the SQL aggregate that reduces values to this state. */
  public String add(String value) {
    return this == COUNT ? "count(" + value + ")" : merge(value);
  }

  /** Returns SQL for the state of a single value. */
  public String of(String value) {
    return this == COUNT ? "IF(" + value + " IS NULL, 0L, 1L)" : value;
  }

  /** Returns the SQL aggregate that merges such states. */
  public String merge(String state) {
    return switch (this) {
      case COUNT, SUM, TOTAL -> "sum(" + state + ")";
      case MIN -> "min(" + state + ")";
      case MAX -> "max(" + state + ")";
      case VALUES -> throw new IllegalStateException("Arrays of values merge as rows");
    };
  }
}
