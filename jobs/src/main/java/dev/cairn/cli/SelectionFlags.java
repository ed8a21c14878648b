package dev.cairn.cli;

import dev.cairn.api.Selection;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.graph.Graph;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which materializations a command is for. */
final class SelectionFlags {
  @Option(
      names = {"--name", "--materialization-name"},
      paramLabel = "NAME",
      description = "A materialization or a view. Repeatable.")
  List<String> names = new ArrayList<>();

  @Option(names = "--all", description = "Every materialization and view.")
  boolean all;

  @Option(
      names = "--output-table",
      paramLabel = "TABLE",
      description = "Use this schema.table as the wide table.")
  @Nullable String outputTable;

  /** Refuses to guess: for commands that write, or that do as much work as writing. */
  Selection required(Supplier<Graph> graph) {
    if (names.isEmpty() && !all) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "Say which materialization with --name, or use --all. Defined: "
              + String.join(", ", graph.get().names()));
    }
    return orAll();
  }

  Selection orAll() {
    if (all && !names.isEmpty()) {
      throw new UserError(ErrorCode.INVALID_ARGUMENT, "Give --name or --all, not both.");
    }
    Selection chosen =
        names.isEmpty() ? Selection.all() : Selection.of(names.toArray(String[]::new));
    return outputTable == null ? chosen : chosen.withOutputTable(outputTable);
  }
}
