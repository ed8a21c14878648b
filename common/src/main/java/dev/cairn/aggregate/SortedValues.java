package dev.cairn.aggregate;

/**
 * The values of many groups in ascending order, so that one pass meets each group's values in
 * order. None is NULL.
 */
public interface SortedValues {
  int size();

  /** Returns the number of groups, which are numbered from 0. */
  int groupCount();

  int group(int index);

  /** Returns a code that is equal for equal values. */
  long code(int index);

  /** Returns how many copies of its value an entry stands for. */
  long weight(int index);

  /** Returns the number that a code stands for. The values have to be numbers. */
  double toDouble(long code);
}
