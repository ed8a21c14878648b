package dev.cairn.server;

import dev.cairn.Programs;
import java.util.List;

/** Runs the tests in {@code src/test/python}, which take their libraries from the system. */
public final class DebianPython {
  private DebianPython() {}

  public static void run(String script, String... arguments) {
    ProcessBuilder python =
        new ProcessBuilder(
            System.getProperty("python", "/usr/bin/python3"), "src/test/python/" + script);
    python.command().addAll(List.of(arguments));
    Programs.output(python);
  }
}
