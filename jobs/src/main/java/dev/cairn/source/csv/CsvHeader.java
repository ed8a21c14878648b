package dev.cairn.source.csv;

import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import java.io.StringReader;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Where the table starts in a CSV file.
 *
 * @param line how many lines stand above the header
 */
record CsvHeader(int line, String separator) {
  /** How many lines are searched for the header. */
  static final int SEARCHED = 50;

  private static final Pattern SEPARATOR_LINE = Pattern.compile("(?i)\"?sep=(.)\"?[,;\\s]*");
  private static final Pattern EMPTY = Pattern.compile("[\\s,;|\"]*");
  private static final Pattern NUMBER_OR_DATE = Pattern.compile("[-+]?[0-9][-0-9.,/:TZ ]*");

  /** Finds the header among a file's first lines: nothing, if they are all empty. */
  static Optional<CsvHeader> find(List<String> lines, CsvOptions options) {
    Optional<String> announced =
        lines.stream()
            .limit(1)
            .map(SEPARATOR_LINE::matcher)
            .filter(Matcher::matches)
            .map(line -> line.group(1))
            .findFirst();
    Optional<String> separator = options.separator().or(() -> announced);
    Optional<Integer> skipped = options.count("skipRows");
    Optional<CsvHeader> first = Optional.empty();
    for (int i = skipped.orElse(announced.isPresent() ? 1 : 0); i < lines.size(); i++) {
      String line = lines.get(i);
      if (!EMPTY.matcher(line).matches()) {
        CsvHeader header = new CsvHeader(i, separator.orElseGet(() -> separatorOf(line)));
        if (skipped.isPresent() || header.headsTable(lines, options, first.isEmpty())) {
          return Optional.of(header);
        }
        first = first.or(() -> Optional.of(header));
      }
    }
    return first;
  }

  /** Returns settings for text whose lines end in a line feed. An empty cell is read as "". */
  CsvParserSettings settings(CsvOptions options) {
    CsvParserSettings settings = plainSettings();
    settings.getFormat().setDelimiter(separator);
    settings.getFormat().setQuote(options.character("quote"));
    settings.getFormat().setQuoteEscape(options.character("escape"));
    return settings;
  }

  /** Returns how many cells there are up to the last that holds something. */
  static int extent(String[] cells) {
    int extent = cells.length;
    while (extent > 0 && cells[extent - 1].isEmpty()) {
      extent--;
    }
    return extent;
  }

  /** Returns whether a row has a cell for every name, and nothing beyond the header's end. */
  static boolean fits(String[] row, String[] header) {
    return row.length >= extent(header) && extent(row) <= header.length;
  }

  /**
   * A title differs from a header in that the rows below it have another width, or values where it
   * has no name. Only the first column may go without one, as a data frame's index does.
   */
  private boolean headsTable(List<String> lines, CsvOptions options, boolean topmost) {
    String text = String.join("\n", lines.subList(line, lines.size()));
    List<String[]> rows =
        new CsvParser(settings(options))
            .parseAll(new StringReader(text)).stream().filter(row -> extent(row) > 0).toList();
    if (rows.isEmpty() || extent(rows.get(0)) < 2) {
      return false;
    }
    String[] names = rows.get(0);
    List<String[]> below = rows.subList(1, rows.size());
    List<String[]> fitting = below.stream().filter(row -> fits(row, names)).toList();
    boolean named =
        fitting.stream()
            .allMatch(
                row ->
                    IntStream.range(1, extent(row))
                        .allMatch(i -> row[i].isEmpty() || !names[i].isEmpty()));
    return named
        && (below.isEmpty()
            ? topmost
            : fits(below.get(0), names) && 2 * fitting.size() >= below.size())
        && (topmost || Stream.of(names).noneMatch(NUMBER_OR_DATE.asMatchPredicate()));
  }

  private static String separatorOf(String line) {
    CsvParserSettings settings = plainSettings();
    settings.setDelimiterDetectionEnabled(true, ',', ';', '\t', '|');
    CsvParser parser = new CsvParser(settings);
    parser.parseAll(new StringReader(line + "\n"));
    return Optional.of(parser.getDetectedFormat().getDelimiterString())
        .filter(";\t|"::contains)
        .orElse(",");
  }

  private static CsvParserSettings plainSettings() {
    var settings = new CsvParserSettings();
    settings.getFormat().setLineSeparator("\n");
    settings.getFormat().setComment('\0');
    settings.setCommentProcessingEnabled(false);
    settings.setNullValue("");
    settings.setEmptyValue("");
    settings.setMaxCharsPerColumn(-1);
    settings.setMaxColumns(20_480);
    settings.setInputBufferSize(1 << 14);
    settings.setReadInputOnSeparateThread(false);
    return settings;
  }
}
