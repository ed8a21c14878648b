package dev.cairn.definitions;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.cairn.model.Position;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Builds nodes from a JSON file that dbt wrote. */
final class ManifestParser {
  /** Chooses the keys worth keeping, since a manifest can be hundreds of megabytes. */
  interface Keep {
    boolean key(int depth, String key);
  }

  private final String path;
  private final JsonParser json;
  private final Keep keep;

  private ManifestParser(String path, JsonParser json, Keep keep) {
    this.path = path;
    this.json = json;
    this.keep = keep;
  }

  static YamlNode parse(DefinitionFile file, Keep keep, DefinitionProblems problems) {
    try (JsonParser json = new JsonFactory().createParser(file.content())) {
      if (json.nextToken() != JsonToken.START_OBJECT) {
        throw new JsonParseException(json, "Not an object");
      }
      return new ManifestParser(file.path(), json, keep).node(0);
    } catch (JsonProcessingException e) {
      JsonLocation location = e.getLocation();
      Position position = new Position(file.path(), location == null ? 1 : location.getLineNr());
      problems.add(
          position,
          e instanceof StreamConstraintsException
              ? "Values nest more than %d deep, or one is too long."
                  .formatted(DefinitionLimits.NESTING)
              : "Not valid JSON. Run 'dbt parse' to write the file again.");
      return new YamlNode.Absent(position);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private YamlNode node(int depth) throws IOException {
    Position position = new Position(path, json.currentTokenLocation().getLineNr());
    JsonToken token = json.currentToken();
    if (depth > DefinitionLimits.NESTING) {
      throw new StreamConstraintsException("Nested too deep", json.currentTokenLocation());
    }
    if (token == JsonToken.START_ARRAY) {
      List<YamlNode> items = new ArrayList<>();
      while (json.nextToken() != JsonToken.END_ARRAY) {
        items.add(node(depth + 1));
      }
      return new YamlNode.Sequence(items, position);
    }
    if (token == JsonToken.START_OBJECT) {
      List<YamlNode.Entry> entries = new ArrayList<>();
      while (json.nextToken() != JsonToken.END_OBJECT) {
        String key = json.currentName();
        json.nextToken();
        if (keep.key(depth, key)) {
          YamlNode value = node(depth + 1);
          entries.add(new YamlNode.Entry(key, value.position(), value));
        } else {
          json.skipChildren();
        }
      }
      return new YamlNode.Mapping(entries, position);
    }
    return token == JsonToken.VALUE_NULL
        ? new YamlNode.Absent(position)
        : new YamlNode.Scalar(json.getText(), position);
  }
}
