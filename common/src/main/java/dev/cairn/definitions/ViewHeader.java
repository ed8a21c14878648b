package dev.cairn.definitions;

import dev.cairn.model.Position;
import dev.cairn.text.SqlTokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a view's settings in the comments of its SQL. */
final class ViewHeader {
  private static final Pattern LINE =
      Pattern.compile("(?i)--\\s*@(?:blast|cairn|bruin)\\.(\\S*?)\\s*(?::(.*))?");
  private static final Pattern MARKED = Pattern.compile("(?is)--\\s*@(?:blast|cairn|bruin)\\..*");
  private static final Pattern OPENING =
      Pattern.compile("(?i)/\\*\\s*+@(blast|cairn|bruin)\\b(?!\\.)");
  private static final Pattern BLOCK = Pattern.compile(OPENING + "(?s)(.*?)(@\\1\\s*+)?\\*/");

  private ViewHeader() {}

  /** Returns a mapping for each header line and each block. */
  static List<YamlNode> settings(DefinitionFile file, DefinitionProblems problems) {
    List<YamlNode> found = new ArrayList<>();
    YamlParser parser = new YamlParser(file.path(), problems);
    int line = 1;
    for (SqlTokens.Token token : SqlTokens.of(file.content())) {
      Position position = new Position(file.path(), line);
      Matcher block = BLOCK.matcher(token.text());
      if (MARKED.matcher(token.text()).matches()) {
        line(token.text().strip(), position, parser, problems).ifPresent(found::add);
      } else if (token.isUnclosedComment() && OPENING.matcher(token.text()).lookingAt()) {
        problems.add(
            position,
            "This header is never closed. Comments nest in Spark SQL, so each /* inside it needs a */ too.");
      } else if (block.matches()) {
        int before = breaks(token.text().substring(0, block.start(2)));
        found.addAll(parser.documents(block.group(2), line + before));
      }
      line += breaks(token.text());
    }
    return found;
  }

  /** Joins mappings, and those under the same key. Any other key that repeats stays twice. */
  static YamlNode merge(List<YamlNode> mappings, Position position) {
    List<YamlNode.Entry> entries = new ArrayList<>();
    Map<String, List<YamlNode>> nested = new HashMap<>();
    for (YamlNode node : mappings) {
      for (YamlNode.Entry entry :
          node instanceof YamlNode.Mapping mapping
              ? mapping.entries()
              : List.<YamlNode.Entry>of()) {
        List<YamlNode> same =
            entry.value() instanceof YamlNode.Mapping
                ? nested.computeIfAbsent(
                    entry.key().toLowerCase(Locale.ROOT), key -> new ArrayList<>())
                : new ArrayList<>();
        same.add(entry.value());
        if (same.size() == 1) {
          entries.add(entry);
        }
      }
    }
    entries.replaceAll(
        entry -> {
          List<YamlNode> same =
              nested.getOrDefault(entry.key().toLowerCase(Locale.ROOT), List.of());
          return entry.value() instanceof YamlNode.Mapping && same.size() > 1
              ? new YamlNode.Entry(entry.key(), entry.position(), merge(same, entry.position()))
              : entry;
        });
    return new YamlNode.Mapping(entries, position);
  }

  static int breaks(String text) {
    return (int) (text + " ").lines().count() - 1;
  }

  private static Optional<YamlNode> line(
      String text, Position position, YamlParser parser, DefinitionProblems problems) {
    Matcher line = LINE.matcher(text);
    List<String> keys = line.matches() ? List.of(line.group(1).split("\\.", -1)) : List.of();
    if (keys.isEmpty() || line.group(2) == null || keys.size() > DefinitionLimits.NESTING) {
      problems.add(position, "A header line reads '-- @cairn.key: value'.");
      return Optional.empty();
    }
    String value = line.group(2).strip();
    YamlNode node =
        value.isEmpty() ? new YamlNode.Absent(position) : new YamlNode.Scalar(value, position);
    if (value.matches("\\[.*]|\\{(?![{%]).*}|\".*\"|'.*'")) {
      node = parser.documents(value, position.line()).stream().findFirst().orElse(node);
    }
    for (int i = keys.size() - 1; i >= 0; i--) {
      node =
          new YamlNode.Mapping(List.of(new YamlNode.Entry(keys.get(i), position, node)), position);
    }
    return Optional.of(node);
  }
}
