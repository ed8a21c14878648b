package dev.cairn.server.http;

import dev.cairn.api.Query;
import dev.cairn.cli.BatchLine;
import dev.cairn.error.ErrorCode;
import dev.cairn.report.ReportPage;
import dev.cairn.server.Monitor;
import dev.cairn.server.auth.User;
import dev.cairn.server.engine.Engine;
import dev.cairn.server.engine.Failure;
import dev.cairn.server.engine.Table;
import dev.cairn.server.live.Request;
import dev.cairn.text.Resources;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.commons.lang3.StringUtils;
import org.eclipse.jetty.util.Fields;

/** The endpoints that {@code openapi.json} describes. */
final class Api {
  static final String PROTOCOL = "http";

  private static final List<String> SCRIPTS =
      List.of(
          "api.js", "catalog.js", "picker.js", "result.js", "explorer.js", "status.js", "app.js");

  /** A request of a user who has logged in. */
  record Call(
      String method, String path, Fields parameters, String body, boolean acceptsCsv, User user) {}

  private final Engine engine;
  private final Refresher refresher;
  private final Monitor monitor;
  private final Map<String, BiFunction<Call, Request, Object>> endpoints;

  Api(Engine engine, Refresher refresher, Monitor monitor) {
    this.engine = engine;
    this.refresher = refresher;
    this.monitor = monitor;
    String page =
        ReportPage.live(
            Resources.text(Api.class, "app.css"),
            SCRIPTS.stream().map(name -> Resources.text(Api.class, name)).toList());
    this.endpoints =
        Map.of(
            "GET /", (call, request) -> Reply.text(200, "text/html", page),
            "GET /openapi.json",
                (call, request) ->
                    Reply.text(200, "application/json", Resources.text(Api.class, "openapi.json")),
            "GET /metrics",
                (call, request) ->
                    new Reply(200, Monitor.CONTENT_TYPE, ByteBuffer.wrap(monitor.scrape())),
            "GET /v1/metrics",
                (call, request) ->
                    Map.of("metrics", engine.project().schema(call.user()).metrics()),
            "GET /v1/dimensions",
                (call, request) ->
                    Map.of(
                        "dimensions",
                        engine
                            .project()
                            .catalog()
                            .dimensions(
                                call.parameters().getValuesOrEmpty("metrics").stream()
                                    .filter(names -> !names.isBlank())
                                    .toList())),
            "GET /v1/status", (call, request) -> StatusPage.of(engine, refresher, request),
            "POST /v1/query", (call, request) -> engine.query(query(call), request),
            "POST /v1/explain", (call, request) -> engine.explain(query(call), request),
            "POST /v1/refresh", (call, request) -> refresh(call.user()));
  }

  Reply answer(Call call) {
    String name = call.method() + " " + call.path();
    BiFunction<Call, Request, Object> endpoint = endpoints.get(name);
    if (endpoint == null) {
      Optional<String> other =
          endpoints.keySet().stream()
              .filter(known -> known.endsWith(" " + call.path()))
              .findFirst();
      return other
          .map(
              known ->
                  Reply.refusal(405, ErrorCode.INVALID_ARGUMENT, "Ask for this by " + known + "."))
          .orElseGet(
              () ->
                  Reply.refusal(
                      404,
                      ErrorCode.UNKNOWN_NAME,
                      "There is no such endpoint. /openapi.json lists them."));
    }
    Request request = engine.request(call.user());
    try {
      Object result = monitor.record(PROTOCOL, name, request, () -> endpoint.apply(call, request));
      if (result instanceof Table table) {
        ZoneId zone = engine.projectOf(query(call)).zone();
        return call.acceptsCsv()
            ? Reply.text(200, "text/csv", table.plain(zone).csv())
            : Reply.json(200, table.json(zone));
      }
      return result instanceof Reply reply ? reply : Reply.json(200, result);
    } catch (Exception | StackOverflowError | OutOfMemoryError | LinkageError e) {
      return Reply.of(Failure.of(e, Optional.of(call.user())));
    }
  }

  private static Query query(Call call) {
    return BatchLine.parse(StringUtils.removeStart(call.body(), "\uFEFF"));
  }

  private Reply refresh(User user) {
    return user.mayRefresh()
        ? Reply.json(202, Map.of("run", refresher.start().id()))
        : Reply.refusal(
            403, ErrorCode.NOT_ALLOWED, "Only a user with refresh = true can start a run.");
  }
}
