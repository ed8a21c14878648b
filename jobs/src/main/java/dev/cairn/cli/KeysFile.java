package dev.cairn.cli;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.storage.Storage;
import java.util.List;
import org.apache.hadoop.fs.Path;

/**
 * Reads the file of {@code forget --keys}. A key that is misread would be reported as forgotten, so
 * a line that may not be the key itself is refused. No message quotes a line.
 */
final class KeysFile {
  private KeysFile() {}

  static List<String> read(String file, Storage storage) {
    return parse(
        file,
        storage
            .read(new Path(file))
            .orElseThrow(
                () ->
                    new UserError(
                        ErrorCode.INVALID_ARGUMENT,
                        "--keys names %s, but there is no such file.".formatted(file))));
  }

  static List<String> parse(String file, String text) {
    List<String> lines =
        text.lines()
            .map(line -> line.replaceAll("^[\\s\\p{Z}\\p{Cf}]+|[\\s\\p{Z}\\p{Cf}\\x1A]+$", ""))
            .toList();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i);
      if (line.matches("(?s).*[\\x00\uFFFD].*")) {
        throw refusal(file, i, "The file is not UTF-8 text. Save it as UTF-8.");
      }
      if (line.matches("(?s)[\"'\u201C\u2018=].*|.*[,;|\\t].*")) {
        throw refusal(
            file,
            i,
            "The line has quotes or several columns. Write one bare key a line, and give a key that has such signs with --key.");
      }
      if (line.matches("-?\\d(\\.\\d+)?[eE]\\+\\d+|\\d{1,3}([\\p{Z}']\\d{3})+")) {
        throw refusal(
            file,
            i,
            "The line looks like a number that a spreadsheet has shortened or spaced. Save the column as text, and give a key that really reads so with --key.");
      }
    }
    return lines.stream().filter(line -> !line.isEmpty()).toList();
  }

  private static UserError refusal(String file, int index, String message) {
    return new UserError(
        ErrorCode.INVALID_ARGUMENT, "%s:%d: %s".formatted(file, index + 1, message));
  }
}
