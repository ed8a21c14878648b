package dev.cairn.source.csv;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The {@code options} of a CSV source. Their names ignore letter case, as Spark's do. */
public final class CsvOptions implements Serializable {
  private static final long serialVersionUID = 1;

  /** The options that only Cairn's reader has. */
  private static final List<String> ROWS = List.of("skipRows", "skipFooter");

  private static final List<String> UNDERSTOOD =
      List.of(
          "sep",
          "delimiter",
          "quote",
          "escape",
          "encoding",
          "charset",
          "nullValue",
          "skipRows",
          "skipFooter",
          "decimal",
          "dateFormat",
          "timestampFormat",
          "text");

  private final TreeMap<String, String> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  public CsvOptions(Map<String, String> options) {
    given.putAll(options);
  }

  /** Returns whether an option asks for something that only Spark's own reader does. */
  public boolean needSpark() {
    Optional<String> other =
        given.keySet().stream()
            .filter(key -> UNDERSTOOD.stream().noneMatch(key::equalsIgnoreCase))
            .filter(key -> !(key + "=" + given.get(key)).matches("(?i)(header|multiLine)=true"))
            .findFirst();
    Optional<String> own = ROWS.stream().filter(given::containsKey).findFirst();
    if (other.isPresent() && own.isPresent()) {
      throw new UserError(
          ErrorCode.INVALID_DEFINITION,
          "The CSV option '%s' hands the file to Spark's reader, which has no '%s'. Remove one."
              .formatted(other.get(), own.get()));
    }
    return other.isPresent();
  }

  public Optional<String> get(String key) {
    return Optional.ofNullable(given.get(key));
  }

  public Optional<String> separator() {
    return get("sep").or(() -> get("delimiter")).map(text -> text.replace("\\t", "\t"));
  }

  /** An empty value turns quotes or escapes off. */
  char character(String key) {
    String value = get(key).orElse("\"");
    if (value.length() > 1) {
      throw invalid(key, "one character");
    }
    return value.isEmpty() ? '\0' : value.charAt(0);
  }

  Charset encoding() {
    String key = given.containsKey("charset") ? "charset" : "encoding";
    try {
      return Charset.forName(get(key).orElse("UTF-8"));
    } catch (IllegalArgumentException e) {
      throw invalid(key, "an encoding, such as windows-1252 or UTF-16");
    }
  }

  Optional<Integer> count(String key) {
    if (get(key).filter(value -> !value.matches("[0-9]{1,4}")).isPresent()) {
      throw invalid(key, "a number from 0 to 9999");
    }
    return get(key).map(Integer::valueOf);
  }

  Optional<String> decimal() {
    if (get("decimal").filter(mark -> !mark.matches("[.,]")).isPresent()) {
      throw invalid("decimal", "\".\" or \",\"");
    }
    return get("decimal");
  }

  /** Returns the names of the columns that stay text whatever they hold. */
  List<String> text() {
    return get("text").stream()
        .flatMap(names -> Stream.of(names.split(",", -1)))
        .map(String::strip)
        .toList();
  }

  private UserError invalid(String key, String wanted) {
    return new UserError(
        ErrorCode.INVALID_DEFINITION,
        "The CSV option '%s' is '%s', but has to be %s.".formatted(key, given.get(key), wanted));
  }
}
