package dev.cairn.text;

import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Suggests the name that a user probably meant. */
public final class Spelling {
  private Spelling() {}

  /** Returns {@code " Did you mean 'x'?"}, or the empty string when nothing is close. */
  public static String hint(String typed, Collection<String> known) {
    int limit = Math.max(2, typed.length() / 3);
    return known.stream()
        .filter(name -> !name.equals(typed))
        .filter(name -> Math.abs(name.length() - typed.length()) <= limit)
        .map(name -> Map.entry(name, distance(typed, name)))
        .filter(entry -> entry.getValue() <= limit)
        .min(Map.Entry.<String, Integer>comparingByValue().thenComparing(Map.Entry::getKey))
        .map(entry -> " Did you mean '" + entry.getKey() + "'?")
        .orElse("");
  }

  private static int distance(String a, String b) {
    return LevenshteinDistance.getDefaultInstance()
        .apply(a.toLowerCase(Locale.ROOT), b.toLowerCase(Locale.ROOT));
  }
}
