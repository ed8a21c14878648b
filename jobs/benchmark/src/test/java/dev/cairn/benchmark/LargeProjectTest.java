package dev.cairn.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.cli.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeProjectTest {
  @Test
  void theLargestProjectThatIsMeasuredIsWithinTheLimits(@TempDir Path root) throws IOException {
    LargeProject.write(root, 5000, 500);
    // The parser reads in blocks, and one of these pairs of surrogates lies across two.
    Files.writeString(root.resolve("long.yaml"), "# " + "a\uD83D\uDE00".repeat(100_000));
    StringWriter out = new StringWriter();
    String[] command = {
      "validate", "--offline", "--definitions", root.toString(), "--format", "json"
    };

    assertThat(Main.run(command, new PrintWriter(out), new PrintWriter(out))).isZero();
    assertThat(out.toString())
        .contains("\"metrics\":5000", "\"materializations\":500", "\"valid\":true");
  }
}
