package dev.cairn.text;

import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Numbers as people read them. */
public final class NumberFormats {
  private static final List<String> UNITS = List.of("kB", "MB", "GB", "TB", "PB");

  private NumberFormats() {}

  /** Returns "1 day" or "1,200 days". */
  public static String count(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }

  public static String bytes(long bytes) {
    if (bytes < 1000) {
      return bytes + " B";
    }
    int power = Math.min(UNITS.size(), (int) Math.log10((double) bytes) / 3);
    return String.format(
        Locale.ROOT, "%.1f %s", bytes / Math.pow(1000, power), UNITS.get(power - 1));
  }

  public static String time(Duration time) {
    if (time.toMinutes() == 0) {
      return String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1000.0);
    }
    return time.toHours() == 0
        ? time.toMinutes() + " min " + time.toSecondsPart() + " s"
        : time.toHours() + " h " + time.toMinutesPart() + " min";
  }
}
