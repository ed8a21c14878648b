package dev.cairn.cli;

import dev.cairn.api.Cairn;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/** What {@code cairn-server.jar} gives the command line. Batch jobs run without that jar. */
public interface ServerModule {
  /** Where to listen. A port of 0 picks a free one. */
  record Address(String host, int httpPort, int postgresPort) {}

  /** An answer, and the tables that it comes from. */
  record Rows(ResultTable table, List<String> read) {}

  /** A server that is answering. */
  interface Running extends AutoCloseable {
    String url();

    int postgresPort();

    /** Returns the project with its last valid definitions. */
    Cairn cairn();

    /** Takes no further request, and finishes those that are in flight. */
    @Override
    void close();
  }

  Running serve(Cairn cairn, Address address, PrintWriter log);

  /**
   * Serves the Model Context Protocol until the input ends, with the row filter of a user if one is
   * named.
   */
  void mcp(Cairn cairn, Optional<String> user, InputStream in, OutputStream out, PrintWriter log);

  /** Answers one statement over the virtual tables, or explains it. */
  Rows sql(Cairn cairn, String statement, boolean explain);

  static ServerModule load() {
    return ServiceLoader.load(ServerModule.class)
        .findFirst()
        .orElseThrow(
            () ->
                new UserError(
                    ErrorCode.MISSING_LIBRARY,
                    "This command needs cairn-server.jar. Use the cairn launcher, or give that jar to spark-submit with --jars."));
  }
}
