package dev.cairn.cli;

import static java.util.Objects.requireNonNull;

import dev.cairn.config.Secrets;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.text.Json;
import dev.cairn.text.Resources;
import java.io.PrintWriter;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point, for the launcher and for {@code spark-submit}. */
@Command(
    name = "cairn",
    description = "Keeps metric tables up to date on Spark and Delta Lake.",
    mixinStandardHelpOptions = true,
    versionProvider = BuildVersion.class,
    footer = {
      "",
      "Exit status: 0 done, 1 failed or refused, 2 bad arguments or definitions,",
      "3 another run holds the lock, 4 timed out."
    })
public final class Main {
  private static final List<Class<?>> COMMANDS =
      List.of(
          MaterializeCommand.class,
          PlanCommand.class,
          StatusCommand.class,
          VerifyCommand.class,
          DiffCommand.class,
          ChangesCommand.class,
          GraphCommand.class,
          QueryCommand.class,
          SqlCommand.class,
          ServeCommand.class,
          McpCommand.class,
          InitCommand.class,
          ValidateCommand.class,
          ListMetricsCommand.class,
          ListDimensionsCommand.class,
          ListMaterializationsCommand.class,
          DropCommand.class,
          HistoryCommand.class,
          ReportCommand.class,
          MaintainCommand.class,
          ForgetCommand.class,
          DemoCommand.class,
          CompletionCommand.class,
          CommandLine.HelpCommand.class);

  private static final Pattern JSON_FORMAT = Pattern.compile(" --format[ =](?i:json)( |$)");

  private Main() {}

  public static void main(String[] args) {
    ClasspathCheck.require();
    JvmLauncher.enter(args);
  }

  /** Runs one command, and returns its exit status. */
  public static int run(String[] args, PrintWriter out, PrintWriter messages) {
    PrintWriter err = RedactingWriter.forMessages(messages);
    CommandLine line = new CommandLine(new Main());
    commands(args).forEach(line::addSubcommand);
    line.setOut(out)
        .setErr(err)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setUsageHelpWidth(100)
        .setParameterExceptionHandler((mistake, unused) -> explain(mistake, args, out, err));
    line.getSubcommands()
        .values()
        .forEach(
            command ->
                command
                    .getCommandSpec()
                    .usageMessage()
                    .sortOptions(false)
                    .abbreviateSynopsis(true)
                    .sectionMap()
                    .put(
                        CommandLine.Model.UsageMessageSpec.SECTION_KEY_FOOTER,
                        help -> examples(command.getCommandName())));
    if (args.length == 0) {
      line.usage(messages);
      return ErrorCode.Kind.INVALID.status();
    }
    return line.execute(args);
  }

  private static String examples(String command) {
    String lines =
        Resources.text(Main.class, "examples.txt")
            .lines()
            .filter(line -> line.matches("(.*\\W)?cairn " + command + "([ )].*)?"))
            .map(line -> "  " + line + "\n")
            .collect(Collectors.joining());
    return lines.isEmpty() ? "" : "\nExamples:\n" + lines;
  }

  /** Reading the options of every command would take a tenth of a quick query's time. */
  private static List<Class<?>> commands(String[] args) {
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(
                command ->
                    args.length > 0
                        && !args[0].equals("help")
                        && !args[0].equals(CompletionCommand.NAME)
                        && requireNonNull(command.getAnnotation(Command.class))
                            .name()
                            .equals(args[0]))
            .limit(1)
            .toList();
    return named.isEmpty() ? COMMANDS : named;
  }

  private static int explain(
      CommandLine.ParameterException mistake, String[] args, PrintWriter out, PrintWriter err) {
    // The parser may have stopped before it came to the format.
    if (JSON_FORMAT.matcher(String.join(" ", args)).find()) {
      out.println(
          Json.write(
              BaseCommand.errorJson(
                  new UserError(ErrorCode.INVALID_ARGUMENT, String.valueOf(mistake.getMessage())),
                  Secrets.latest()::redact)));
      out.flush();
    }
    err.println(mistake.getMessage());
    CommandLine.UnmatchedArgumentException.printSuggestions(mistake, err);
    err.println("See: " + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help");
    return ErrorCode.Kind.INVALID.status();
  }
}
