package dev.cairn.cli;

import java.io.OutputStream;

@Command(name = "mcp", description = "Serve metrics to an agent, by the Model Context Protocol on standard input and output.")
final class McpCommand extends BaseCommand {
  @Option(names = "--user", paramLabel = "NAME", description = "Show only the rows of this one of cairn.serve.users.")
  @Nullable String user;

  @Override
  Map<String, String> sparkDefaults() {
    return ServeCommand.SPARK_DEFAULTS;
  }

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    try {
      OutputStream results = WriterOutputStream.builder().setWriter(out()).setCharset(StandardCharsets.UTF_8).get();
      ServerModule.load().mcp(cairn, Optional.ofNullable(user), System.in, results, err());
      return 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
