package dev.cairn.cli;

import dev.cairn.plan.Reason;
import dev.cairn.plan.WorkItem;
import dev.cairn.text.NumberFormats;
import dev.cairn.time.DaySet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A plan's work for people to read. It takes a few lines, however scattered the days are. */
final class WorkLines {
  private static final int RANGES_LISTED = 4;

  /** Ranges that share a line. */
  private record Line(WorkItem first, DaySet days, List<String> sources) {
    static Line of(List<WorkItem> items) {
      return new Line(
          items.get(0),
          DaySet.ofRanges(items.stream().map(WorkItem::days)),
          items.stream().flatMap(item -> item.sources().stream()).distinct().toList());
    }
  }

  private WorkLines() {}

  /**
   * {@code remark} gives the end of an item's line. Items share a line only if that and their
   * reason are the same.
   */
  static List<String> of(List<WorkItem> work, Function<WorkItem, String> remark) {
    Map<List<Object>, List<WorkItem>> alike =
        work.stream()
            .collect(
                Collectors.groupingBy(
                    item -> List.of(item.reason(), remark.apply(item)),
                    LinkedHashMap::new,
                    Collectors.toList()));
    List<Line> lines =
        alike.values().stream()
            .flatMap(
                items ->
                    items.size() > RANGES_LISTED
                        ? Stream.of(Line.of(items))
                        : items.stream().map(item -> Line.of(List.of(item))))
            .sorted(Comparator.comparing(line -> line.days().first()))
            .toList();
    int width =
        lines.stream().mapToInt(line -> line.days().hull().toString().length()).max().orElse(1);
    return lines.stream().map(line -> text(line, width) + remark.apply(line.first())).toList();
  }

  private static String text(Line line, int width) {
    int ranges = line.days().ranges().size();
    return String.format(
        Locale.ROOT,
        "%s %-" + width + "s  %10s%s  %s",
        line.first().reason() == Reason.MISSING ? "+" : "~",
        line.days().hull(),
        NumberFormats.count(line.days().size(), "day"),
        ranges == 1 ? "" : " in " + NumberFormats.count(ranges, "range"),
        PlanReport.because(line.first().reason(), line.sources()));
  }
}
