package dev.cairn.cli;

import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.output.WriterOutputStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "mcp",
    description =
        "Serve metrics to an agent, by the Model Context Protocol on standard input and output.")
final class McpCommand extends BaseCommand {
  @Option(
      names = "--user",
      paramLabel = "NAME",
      description = "Show only the rows of this one of cairn.serve.users.")
  @Nullable String user;

  @Override
  Map<String, String> sparkDefaults() {
    return ServeCommand.SPARK_DEFAULTS;
  }

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    try {
      OutputStream results =
          WriterOutputStream.builder().setWriter(out()).setCharset(StandardCharsets.UTF_8).get();
      ServerModule.load().mcp(cairn, Optional.ofNullable(user), System.in, results, err());
      return 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
