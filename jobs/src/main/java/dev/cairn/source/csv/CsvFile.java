package dev.cairn.source.csv;

import static java.util.stream.Collectors.joining;

import com.univocity.parsers.common.TextParsingException;
import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import com.univocity.parsers.csv.UnescapedQuoteHandling;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.Failures;
import dev.cairn.text.NumberFormats;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.input.SequenceReader;
import org.apache.commons.lang3.StringUtils;

/**
 * The rows of one CSV file, as they are read. Titles above the header and empty rows are left out;
 * anything else that is not a row of the table is refused with its line.
 */
final class CsvFile implements Iterator<String[]>, Closeable {
  /**
   * Follows the last line. The parser accepts a quote that is never closed, which swallows this.
   */
  private static final String END = "\uFFFF";

  private static final Pattern TOTAL = Pattern.compile("(?i)(grand |sub)?(totals?|sum):?");

  @SuppressWarnings("ArrayRecordComponent") // Lines are never compared.
  private record Line(long number, String[] cells) {}

  private final String name;
  private final CsvOptions options;
  private final Reader text;
  private final CsvHeader header;
  private final CsvParser parser;
  private final String[] names;
  private final Optional<Integer> footer;
  private final Deque<Line> ahead = new ArrayDeque<>();
  private String[] previous = {};
  private boolean ended;

  /** Reads as far as the header. {@code name} is for messages. */
  CsvFile(String name, InputStream bytes, CsvOptions options) throws IOException {
    this.name = name;
    this.options = options;
    this.footer = options.count("skipFooter");
    BufferedReader lines =
        new BufferedReader(new InputStreamReader(bytes, options.encoding().newDecoder()));
    this.text = lines;
    List<String> head = head(lines);
    this.header = CsvHeader.find(head, options).orElse(new CsvHeader(head.size(), ","));
    CsvParserSettings settings = header.settings(options);
    settings.setUnescapedQuoteHandling(UnescapedQuoteHandling.RAISE_ERROR);
    this.parser = new CsvParser(settings);
    String table = head.stream().skip(header.line()).map(line -> line + "\n").collect(joining());
    parser.beginParsing(
        new SequenceReader(
            new StringReader(table), new CsvLines(lines), new StringReader("\n" + END + "\n")));
    this.names = read().map(Line::cells).orElse(new String[0]);
  }

  String separator() {
    return header.separator();
  }

  /**
   * Returns the columns' names, none for an empty file. As in Spark, a missing or repeated name
   * gets its index.
   */
  List<String> columns() {
    Map<String, Long> uses =
        Stream.of(names).collect(Collectors.groupingBy(CsvFile::key, Collectors.counting()));
    return IntStream.range(0, names.length)
        .mapToObj(
            i ->
                names[i].isBlank()
                    ? "_c" + i
                    : names[i].strip() + (uses.getOrDefault(key(names[i]), 0L) > 1 ? i : ""))
        .toList();
  }

  /**
   * Returns where each of another file's columns is in this one, and refuses a file with other
   * columns.
   */
  int[] positionsOf(List<String> wanted) {
    List<String> own = columns().stream().map(CsvFile::key).toList();
    List<String> other = wanted.stream().map(CsvFile::key).toList();
    if (!own.isEmpty() && !named(own).equals(named(other))) {
      throw refused(
          header.line() + 1L,
          "The columns are %s, but the source's first file has %s. Give all its files the same."
              .formatted(columns(), wanted));
    }
    return other.stream().mapToInt(own::indexOf).toArray();
  }

  @Override
  public boolean hasNext() {
    // One row more than the footer tells whether a row is the last.
    while (!ended && ahead.size() < footer.orElse(0) + 2) {
      read().ifPresent(ahead::add);
    }
    return ahead.size() > footer.orElse(0);
  }

  /** Returns a row's cells. Those after the last named column may be left out. */
  @Override
  public String[] next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    Line line = ahead.remove();
    String[] cells = line.cells();
    boolean last = ahead.isEmpty();
    if (!CsvHeader.fits(cells, names)) {
      throw refused(
          line.number(),
          "The row '%s' has %s, but the header on line %d has %d. %s"
              .formatted(
                  shown(cells),
                  NumberFormats.count(cells.length, "value"),
                  header.line() + 1,
                  names.length,
                  last
                      ? "Correct it, or leave it out with options: {skipFooter: 1}."
                      : "Correct it, or say how many lines stand above the header with options: {skipRows: N}."));
    }
    if (last && footer.isEmpty() && isTotal(cells)) {
      throw refused(
          line.number(),
          "The last row, '%s', looks like a total, which would count everything twice. Leave it out with options: {skipFooter: 1}, or keep it with {skipFooter: 0}."
              .formatted(shown(cells)));
    }
    previous = cells;
    return cells;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }

  private List<String> head(BufferedReader lines) throws IOException {
    List<String> head = new ArrayList<>();
    int wanted = options.count("skipRows").orElse(0) + CsvHeader.SEARCHED;
    try {
      for (int filled = 0; filled < wanted; ) {
        String line = lines.readLine();
        if (line == null) {
          break;
        }
        head.add(head.isEmpty() ? line.replaceFirst("^\uFEFF", "") : line);
        filled += line.matches("[\\s,;|\"]*") ? 0 : 1;
      }
    } catch (CharacterCodingException e) {
      throw wrongEncoding();
    }
    return head;
  }

  /** Returns the next row that holds anything. */
  private Optional<Line> read() {
    while (!ended) {
      long start = header.line() + parser.getContext().currentLine() + 1;
      String[] cells = parse(start);
      ended = cells.length == 1 && cells[0].equals(END);
      if (!ended && (cells.length == 0 || cells[cells.length - 1].contains(END))) {
        throw refused(
            start,
            "A quote opens here and is never closed. Close it, or turn quotes off with options: {quote: \"\"}.");
      }
      if (!ended && CsvHeader.extent(cells) > 0) {
        return Optional.of(new Line(header.line() + parser.getContext().currentLine(), cells));
      }
    }
    return Optional.empty();
  }

  private String[] parse(long line) {
    try {
      return Objects.requireNonNullElse(parser.parseNext(), new String[0]);
    } catch (TextParsingException e) {
      if (Failures.causes(e).anyMatch(CharacterCodingException.class::isInstance)) {
        throw wrongEncoding();
      }
      if (Failures.causes(e)
          .noneMatch(cause -> String.valueOf(cause.getMessage()).contains("Unescaped quote"))) {
        throw e;
      }
      throw refused(
          line,
          "A quoted value has a quote inside. Double that quote, or name what escapes it with options: {escape: '\\'}.");
    }
  }

  /** The word may also be a name, so the row has to differ in kind from the one above it. */
  private boolean isTotal(String[] cells) {
    int label =
        IntStream.range(0, cells.length).filter(i -> !cells[i].isEmpty()).findFirst().orElse(0);
    return TOTAL.matcher(cells[label]).matches()
        && label < previous.length
        && (previous[label].matches("[0-9].*") || filled(cells) < filled(previous));
  }

  private static long filled(String[] cells) {
    return Stream.of(cells).filter(cell -> !cell.isEmpty()).count();
  }

  private static Set<String> named(List<String> columns) {
    return columns.stream()
        .filter(column -> !column.matches("_c[0-9]+"))
        .collect(Collectors.toSet());
  }

  private static String key(String column) {
    return column.strip().toLowerCase(Locale.ROOT);
  }

  private String shown(String[] cells) {
    return StringUtils.abbreviate(String.join(separator(), cells).replaceAll("\\p{Cc}", " "), 200);
  }

  private UserError wrongEncoding() {
    return new UserError(
        ErrorCode.SOURCE_UNREADABLE,
        "%s is not %s text. Save it as UTF-8, or name its encoding with options: {encoding: windows-1252} or {encoding: UTF-16}."
            .formatted(name, options.encoding()));
  }

  private UserError refused(long line, String message) {
    return new UserError(ErrorCode.SOURCE_UNREADABLE, "%s:%d: %s".formatted(name, line, message));
  }
}
