package dev.cairn.text;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/**
 * A function of short texts that remembers its last results. Planning asks the same thousands of
 * times.
 */
final class RecentResults {
  private static final int ENTRIES = 4096;
  private static final int LENGTH = 1024;

  private final UnaryOperator<String> function;
  private final Map<String, String> results = new ConcurrentHashMap<>();

  RecentResults(UnaryOperator<String> function) {
    this.function = function;
  }

  String apply(String text) {
    if (results.size() > ENTRIES) {
      results.clear();
    }
    return text.length() > LENGTH ? function.apply(text) : results.computeIfAbsent(text, function);
  }
}
