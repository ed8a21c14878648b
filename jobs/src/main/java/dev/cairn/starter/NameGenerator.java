package dev.cairn.starter;

import java.text.Normalizer;
import java.util.Collection;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** Makes names that definitions allow out of any text, and never the same one twice. */
final class NameGenerator {
  private static final int LONGEST = 50;

  private final Set<String> taken = new HashSet<>(Set.of("metric_time"));

  NameGenerator(Collection<String> taken) {
    this.taken.addAll(taken);
  }

  /** Returns {@code order_date} for "Order Date" and for "orderDate". It may be empty. */
  static String words(String text) {
    String words =
        Normalizer.normalize(text, Normalizer.Form.NFC)
            .replaceAll("(?<=\\p{Ll})(?=\\p{Lu})", "_")
            .toLowerCase(Locale.ROOT)
            .replaceAll("[^\\p{L}\\p{N}&&[\\x00-\\uFFFF]]+|[^\\p{L}\\p{N}]+", "_");
    return StringUtils.strip(StringUtils.left(words.replaceAll("_+", "_"), LONGEST), "_");
  }

  String next(String text) {
    String words = words(text);
    String base = words.isEmpty() ? "column" : words.replaceFirst("^(?=\\p{N})", "c_");
    String name = base;
    for (int i = 2; !taken.add(name); i++) {
      name = base + "_" + i;
    }
    return name;
  }
}
