package dev.cairn.model;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.cairn.text.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table's name in one to three parts, unquoted: {@code [[catalog.]schema.]table}. */
public record TableName(List<String> parts) {
  private static final Pattern PART =
      Pattern.compile("\\G\\s*+(?:`((?:[^`]|``)++)`|\"([^\"]++)\"|([^.`\"\\s]++))\\s*+(\\.|$)");

  public TableName {
    parts = List.copyOf(parts);
    if (parts.isEmpty() || parts.size() > 3) {
      throw new IllegalArgumentException("A table name has one to three parts: " + parts);
    }
  }

  /** Reads dotted parts, each bare, in backticks or in double quotes. Empty if that is not it. */
  public static Optional<TableName> parse(String text) {
    List<String> parts = new ArrayList<>();
    for (Matcher part = PART.matcher(text); parts.size() < 3 && part.find(); ) {
      String quoted = part.group(1) == null ? part.group(2) : part.group(1).replace("``", "`");
      parts.add(quoted == null ? part.group(3) : quoted);
      if (part.group(4).isEmpty()) {
        return Optional.of(new TableName(parts));
      }
    }
    return Optional.empty();
  }

  public String table() {
    return parts.get(parts.size() - 1);
  }

  /** Returns the parts before the table's own name. */
  public List<String> namespace() {
    return parts.subList(0, parts.size() - 1);
  }

  /** Returns the name of another table in the same schema. */
  public TableName sibling(String table) {
    return new TableName(Stream.concat(namespace().stream(), Stream.of(table)).toList());
  }

  /** Returns this name, in {@code schema} if it has none of its own. */
  public TableName orIn(List<String> schema) {
    return parts.size() > 1
        ? this
        : new TableName(Stream.concat(schema.stream(), parts.stream()).toList());
  }

  /**
   * Returns whether both name one table. Case does not count, nor a catalog that only one gives.
   */
  public boolean sameAs(TableName other) {
    List<String> mine = orIn(List.of("default")).parts;
    List<String> theirs = other.orIn(List.of("default")).parts;
    return IntStream.rangeClosed(1, Math.min(mine.size(), theirs.size()))
        .allMatch(i -> mine.get(mine.size() - i).equalsIgnoreCase(theirs.get(theirs.size() - i)));
  }

  public String sql() {
    return parts.stream().map(Sql::quote).collect(joining("."));
  }

  @JsonValue
  @Override
  public String toString() {
    return String.join(".", parts);
  }
}
