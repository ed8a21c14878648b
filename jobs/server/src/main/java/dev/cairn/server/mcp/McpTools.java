package dev.cairn.server.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.api.Cairn;
import dev.cairn.api.Query;
import dev.cairn.cli.BatchLine;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.server.Monitor;
import dev.cairn.server.ServeSettings;
import dev.cairn.server.auth.User;
import dev.cairn.server.engine.Engine;
import dev.cairn.server.engine.Failure;
import dev.cairn.server.engine.Table;
import dev.cairn.server.live.Request;
import dev.cairn.text.Json;
import dev.cairn.text.Resources;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.json.schema.jackson2.DefaultJsonSchemaValidator;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpServerFeatures.SyncToolSpecification;
import io.modelcontextprotocol.server.McpSyncServer;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/** The tools that an agent gets. {@code tools.json} has what it is told of each. */
public final class McpTools {
  private static final int USUAL_VALUES = 100;

  private final Engine engine;
  private final User user;
  private final Monitor monitor;
  private final McpJsonMapper mapper = new JacksonMcpJsonMapper(new ObjectMapper());

  public McpTools(Engine engine, User user, Monitor monitor) {
    this.engine = engine;
    this.user = user;
    this.monitor = monitor;
  }

  /** Returns once the input has ended, and the calls in it are answered. */
  public void serve(InputStream in, OutputStream out) {
    JsonNode described = Json.read(Resources.text(McpTools.class, "tools.json"), JsonNode.class);
    List<SyncToolSpecification> tools = new ArrayList<>();
    described.path("tools").forEach(tool -> tools.add(tool(tool, described.path("request"))));
    Exchange exchange = new Exchange(in, out);
    McpSyncServer server =
        McpServer.sync(
                new StdioServerTransportProvider(
                    mapper, exchange.input(), exchange.output(), ServeSettings.MAX_REQUEST_BYTES))
            .serverInfo(
                "cairn",
                Objects.toString(Cairn.class.getPackage().getImplementationVersion(), "dev"))
            .instructions(described.path("instructions").asText())
            .capabilities(McpSchema.ServerCapabilities.builder().tools(false).build())
            .jsonMapper(mapper)
            .jsonSchemaValidator(new DefaultJsonSchemaValidator(new ObjectMapper()))
            // Cairn's own reader names a mistake better, and takes one value in the place of a
            // list.
            .validateToolInputs(false)
            .tools(tools)
            .build();
    try {
      exchange.awaitEnd();
    } finally {
      server.close();
    }
  }

  private SyncToolSpecification tool(JsonNode described, JsonNode request) {
    String name = described.path("name").asText();
    McpSchema.Tool tool =
        McpSchema.Tool.builder(
                name,
                mapper,
                Json.write(described.has("input") ? described.path("input") : request))
            .description(described.path("description").asText())
            .annotations(
                new McpSchema.ToolAnnotations(
                    null,
                    /* readOnlyHint= */ true,
                    /* destructiveHint= */ false,
                    /* idempotentHint= */ true,
                    /* openWorldHint= */ false,
                    null))
            .build();
    return SyncToolSpecification.builder()
        .tool(tool)
        .callHandler(
            (exchange, call) ->
                call(name, Json.tree(Objects.requireNonNullElse(call.arguments(), Map.of()))))
        .build();
  }

  private McpSchema.CallToolResult call(String tool, JsonNode arguments) {
    Request request = engine.request(user);
    McpSchema.CallToolResult.Builder result = McpSchema.CallToolResult.builder();
    try {
      Object answer = monitor.record("mcp", tool, request, () -> answer(tool, arguments, request));
      return result
          .addTextContent(
              Json.write(
                  answer instanceof Table table
                      ? table.json(engine.projectOf(asked(tool, arguments)).zone())
                      : answer))
          .isError(false)
          .build();
    } catch (Exception | StackOverflowError | OutOfMemoryError | LinkageError e) {
      return result
          .addTextContent(Json.write(Failure.of(e, Optional.of(user)).json()))
          .isError(true)
          .build();
    }
  }

  private Object answer(String tool, JsonNode arguments, Request request) {
    return switch (tool) {
      case "list_metrics" ->
          Map.of(
              "metrics",
              engine.project().schema(user).metrics().stream()
                  .filter(
                      metric ->
                          StringUtils.containsIgnoreCase(
                              String.join(" ", metric.name(), metric.label(), metric.description()),
                              arguments.path("search").asText("")))
                  .toList());
      case "get_dimensions" ->
          Map.of("dimensions", engine.project().catalog().dimensions(query(arguments).metrics()));

      case "explain_query" -> engine.explain(query(arguments), request);
      default -> engine.query(asked(tool, arguments), request);
    };
  }

  private static Query asked(String tool, JsonNode arguments) {
    return tool.equals("get_dimension_values") ? values(arguments) : query(arguments);
  }

  private static Query values(JsonNode arguments) {
    ObjectNode request = arguments.deepCopy();
    String dimension =
        Optional.ofNullable(request.remove("dimension"))
            .filter(JsonNode::isTextual)
            .map(JsonNode::asText)
            .orElseThrow(
                () -> new UserError(ErrorCode.INVALID_QUERY, "Give the name of one 'dimension'."));
    Query query = query(request).groupBy(dimension).orderBy(dimension);
    return query.limit().isPresent() ? query : query.limit(USUAL_VALUES);
  }

  private static Query query(JsonNode arguments) {
    return BatchLine.parse(Json.write(arguments));
  }
}
