package dev.cairn.cli;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = CompletionCommand.NAME,
    description = "Print a script that completes commands and options in bash and zsh.")
final class CompletionCommand implements Runnable {
  static final String NAME = "completion";

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Spec @Nullable CommandSpec spec;

  @Override
  public void run() {
    CommandLine cairn = requireNonNull(spec).root().commandLine();
    cairn.getOut().print(AutoComplete.bash(cairn.getCommandName(), cairn));
    cairn.getOut().flush();
  }
}
