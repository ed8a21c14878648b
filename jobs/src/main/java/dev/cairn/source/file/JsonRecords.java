package dev.cairn.source.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.Session;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.commons.io.input.CharacterFilterReader;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Encoders;
import org.apache.spark.util.SerializableConfiguration;

/**
 * Checks that Spark will read every record of JSON files. It takes the first value of each line, or
 * with {@code multiLine} of each file, and drops what follows without a word.
 */
final class JsonRecords implements FlatMapFunction<String, String> {
  private static final long serialVersionUID = 1;

  /** Spark's options for what passes as JSON. */
  private static final Map<String, JsonReadFeature> LENIENCIES =
      Map.of(
          "allowComments", JsonReadFeature.ALLOW_JAVA_COMMENTS,
          "allowUnquotedFieldNames", JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES,
          "allowNumericLeadingZeros", JsonReadFeature.ALLOW_LEADING_ZEROS_FOR_NUMBERS,
          "allowBackslashEscapingAnyCharacter",
              JsonReadFeature.ALLOW_BACKSLASH_ESCAPING_ANY_CHARACTER,
          "allowUnquotedControlChars", JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS);

  private final SerializableConfiguration hadoop;
  private final boolean multiLine;
  private final EnumSet<JsonReadFeature> allowed =
      EnumSet.of(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS);

  /** {@code isOn} tells whether one of Spark's options is set. */
  JsonRecords(SerializableConfiguration hadoop, Predicate<String> isOn) {
    this.hadoop = hadoop;
    this.multiLine = isOn.test("multiLine");
    LENIENCIES.keySet().stream().filter(isOn).map(LENIENCIES::get).forEach(allowed::add);
  }

  /** Reads the files on the executors, and refuses one with its line. */
  void require(Session session, List<Path> files) {
    List<String> problems =
        session
            .spark()
            .createDataset(files.stream().map(Path::toString).toList(), Encoders.STRING())
            .flatMap(this, Encoders.STRING())
            .takeAsList(1);
    if (!problems.isEmpty()) {
      throw new UserError(ErrorCode.SOURCE_UNREADABLE, problems.get(0));
    }
  }

  @Override
  public Iterator<String> call(String file) throws IOException {
    Path path = new Path(file);
    try (InputStream bytes = PinnedFiles.open(hadoop.value(), path)) {
      return problem(bytes).map(problem -> path.toUri().getPath() + ":" + problem).stream()
          .iterator();
    }
  }

  /** Returns the line of the first record that is wrong, a colon, and what is wrong with it. */
  private Optional<String> problem(InputStream bytes) throws IOException {
    int ended = 0;
    int started = 1;
    try (JsonParser parser = parser(bytes)) {
      for (; parser.nextToken() != null; started = ended + 1) {
        started = parser.currentTokenLocation().getLineNr();
        if (ended > 0 && multiLine) {
          return Optional.of(
              started
                  + ": A second record starts here, but multiLine reads one a file. Remove that option, or put the records in an array.");
        }
        if (started == ended) {
          return Optional.of(
              started
                  + ": This line has more than one record. Give each its own line, or put them in an array.");
        }
        ended = parser.skipChildren().currentTokenLocation().getLineNr();
        if (ended > started && !multiLine) {
          return Optional.of(
              started
                  + ": This record goes on over several lines. Keep each to one line, or read one record or array a file with options: {multiLine: true}.");
        }
      }
      return Optional.empty();
    } catch (JsonProcessingException e) {
      return Optional.of(
          started
              + ": This record is no valid JSON, or is cut short: "
              + e.getOriginalMessage().replaceAll("(?s)\\s*\\(start marker.*", ""));
    }
  }

  /** Spark parses each line on its own, so any may start with a byte-order mark. */
  private JsonParser parser(InputStream bytes) throws IOException {
    JsonFactoryBuilder json = new JsonFactoryBuilder();
    allowed.forEach(json::enable);
    return multiLine
        ? json.build().createParser(bytes)
        : json.build()
            .createParser(new CharacterFilterReader(new InputStreamReader(bytes, UTF_8), '\uFEFF'));
  }
}
