package dev.cairn.definitions;

import dev.cairn.model.Position;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/**
 * Builds nodes from a YAML file's events, within the {@link DefinitionLimits}. Tags have no effect.
 */
final class YamlParser {
  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

  /** A node, and what each use of it adds to the file. */
  private record Anchored(YamlNode node, long values, long characters, int height) {}

  private final String path;
  private final DefinitionProblems problems;
  private final Map<String, Anchored> anchors = new HashMap<>();
  private Iterator<Event> events = Collections.emptyIterator();
  private long values;
  private long characters;
  private int deepest;
  private int firstLine;
  private int line;

  /** Starts on a file. The limits hold for all of its YAML together. */
  YamlParser(String path, DefinitionProblems problems) {
    this.path = path;
    this.problems = problems;
  }

  /** Returns the file's documents, up to the first that cannot be parsed. */
  static List<YamlNode> documents(DefinitionFile file, DefinitionProblems problems) {
    return new YamlParser(file.path(), problems).documents(file.content(), 1);
  }

  /** The same for a part of the file, which starts on the given line. */
  List<YamlNode> documents(String text, int firstLine) {
    List<YamlNode> documents = new ArrayList<>();
    this.firstLine = firstLine;
    this.line = firstLine;
    if (text.length() > DefinitionLimits.YAML_SIZE) {
      report(
          line,
          "The file is larger than %d MB. Split it.".formatted(DefinitionLimits.YAML_SIZE >> 20));
      return documents;
    }
    // One buffer holds it all: the library fails where a full one ends inside a surrogate pair.
    LoadSettings settings =
        LoadSettings.builder()
            .setCodePointLimit(DefinitionLimits.YAML_SIZE)
            .setBufferSize(text.length() + 1)
            .build();
    events = new Parse(settings).parseString(text).iterator();
    try {
      while (events.hasNext()) {
        if (events.next().getEventId() == Event.ID.DocumentStart) {
          documents.add(node(events.next(), 0));
        }
      }
    } catch (MarkedYamlEngineException e) {
      // The library's own message quotes the line, which may hold a password.
      int at = e.getProblemMark().map(mark -> mark.getLine() + firstLine).orElse(line);
      report(at, "Not valid YAML: " + e.getProblem() + "." + invisible(text, at));
    } catch (ReaderException e) {
      report(
          line,
          "The file holds the control character U+%04X. Save it as UTF-8 text."
              .formatted(e.getCodePoint()));
    } catch (NumberFormatException e) {
      report(line, "Not valid YAML: a backslash starts no escape. Put such text in single quotes.");
    } catch (YamlEngineException e) {
      report(line, String.valueOf(e.getMessage()));
    }
    return documents;
  }

  private void report(int at, String message) {
    problems.add(new Position(path, at), message);
  }

  /** Text from a web page has spaces that YAML takes for letters. The parser fails a line later. */
  private String invisible(String text, int at) {
    List<String> lines = text.lines().limit(at - firstLine + 1L).toList();
    return IntStream.range(Math.max(0, lines.size() - 2), lines.size())
        .filter(i -> lines.get(i).contains("\u00a0"))
        .mapToObj(
            i ->
                " Line %d has a no-break space. Replace it with a plain one."
                    .formatted(i + firstLine))
        .findFirst()
        .orElse("");
  }

  private YamlNode node(Event event, int depth) {
    Position position = position(event);
    if (event instanceof AliasEvent alias) {
      Anchored target = anchors.get(alias.getAlias().getValue());
      if (target == null) {
        throw new YamlEngineException(
            "The alias *%s names no value that ends before it."
                .formatted(alias.getAlias().getValue()));
      }
      count(target.values(), target.characters(), depth + target.height());
      return target.node();
    }
    long valuesBefore = values;
    long charactersBefore = characters;
    int deepestBefore = deepest;
    deepest = depth;
    count(1, event instanceof ScalarEvent scalar ? scalar.getValue().length() : 0, depth);
    YamlNode node;
    if (event instanceof ScalarEvent scalar) {
      boolean absent = scalar.isPlain() && NULLS.contains(scalar.getValue());
      node =
          absent ? new YamlNode.Absent(position) : new YamlNode.Scalar(scalar.getValue(), position);
    } else if (event.getEventId() == Event.ID.SequenceStart) {
      node = new YamlNode.Sequence(items(depth), position);
    } else {
      node = new YamlNode.Mapping(entries(depth), position);
    }
    Anchored read =
        new Anchored(node, values - valuesBefore, characters - charactersBefore, deepest - depth);
    ((NodeEvent) event).getAnchor().ifPresent(anchor -> anchors.put(anchor.getValue(), read));
    deepest = Math.max(deepest, deepestBefore);
    return node;
  }

  private List<YamlNode> items(int depth) {
    List<YamlNode> items = new ArrayList<>();
    for (Event next = events.next();
        next.getEventId() != Event.ID.SequenceEnd;
        next = events.next()) {
      items.add(node(next, depth + 1));
    }
    return items;
  }

  private List<YamlNode.Entry> entries(int depth) {
    List<YamlNode.Entry> entries = new ArrayList<>();
    List<YamlNode> merged = new ArrayList<>();
    for (Event next = events.next();
        next.getEventId() != Event.ID.MappingEnd;
        next = events.next()) {
      YamlNode key = node(next, depth + 1);
      YamlNode value = node(events.next(), depth + 1);
      if (key instanceof YamlNode.Mapping || key instanceof YamlNode.Sequence) {
        throw new YamlEngineException(
            "A key must be text. Put quotes around a value that starts with {{.");
      }
      String text = key instanceof YamlNode.Scalar scalar ? scalar.text() : "null";
      if (text.equals("<<")) {
        merged.addAll(value instanceof YamlNode.Sequence list ? list.items() : List.of(value));
      } else {
        entries.add(new YamlNode.Entry(text, key.position(), value));
      }
    }
    Set<String> keys =
        entries.stream().map(YamlNode.Entry::key).collect(Collectors.toCollection(HashSet::new));
    for (YamlNode other : merged) {
      if (!(other instanceof YamlNode.Mapping mapping)) {
        throw new YamlEngineException("The merge key << takes mappings only.");
      }
      mapping.entries().stream().filter(entry -> keys.add(entry.key())).forEach(entries::add);
    }
    return entries;
  }

  private void count(long moreValues, long moreCharacters, int depth) {
    values += moreValues;
    characters += moreCharacters;
    deepest = Math.max(deepest, depth);
    if (depth > DefinitionLimits.NESTING) {
      throw new YamlEngineException(
          "Values nest more than %d deep.".formatted(DefinitionLimits.NESTING));
    }
    if (characters > DefinitionLimits.YAML_SIZE) {
      throw new YamlEngineException(
          "The file holds more than %d MB of text once its aliases are expanded."
              .formatted(DefinitionLimits.YAML_SIZE >> 20));
    }
    if (values > DefinitionLimits.VALUES) {
      throw new YamlEngineException(
          "The file holds more than %d values once its aliases are expanded."
              .formatted(DefinitionLimits.VALUES));
    }
  }

  private Position position(Event event) {
    line = event.getStartMark().map(mark -> mark.getLine() + firstLine).orElse(line);
    return new Position(path, line);
  }
}
