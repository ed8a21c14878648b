package dev.cairn.cli;

import dev.cairn.platform.HostEnvironment;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.commons.io.output.TeeWriter;

/** Starts a command as the owner of its JVM, or as a guest in someone else's. */
final class JvmLauncher {
  private static final int LINES_THROWN = 20;

  private JvmLauncher() {}

  static void enter(String[] args) {

    PrintStream results = System.out;
    PrintWriter out = new PrintWriter(results, true, StandardCharsets.UTF_8);
    PrintWriter err = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
    if (HostEnvironment.guest()) {
      asGuest(args, out, err);
    } else {
      // Whatever a library prints is not a result, and may hold a secret.
      System.setErr(RedactingWriter.forLibraries(err));
      System.setOut(System.err);
      System.exit(Main.run(args, out, err));
    }
  }

  /** Databricks and YARN count any exit of the JVM as a crash, and show what is thrown. */
  private static void asGuest(String[] args, PrintWriter out, PrintWriter err) {
    Writer said = new StringWriter();
    int status = Main.run(args, out, new PrintWriter(new TeeWriter(err, said), true));
    if (status != 0) {
      List<String> lines = said.toString().lines().toList();
      throw new IllegalStateException(
          "Cairn ended with status %d.\n%s"
              .formatted(
                  status,
                  String.join(
                      "\n",
                      lines.subList(Math.max(0, lines.size() - LINES_THROWN), lines.size()))));
    }
    HostEnvironment.reportToYarn();
  }
}
