package dev.cairn.publish;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.cairn.text.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;

/** The part of BigQuery's REST API that Cairn and the connector use, on loopback. */
final class StandInRest {
  private static final Pattern TABLES =
      Pattern.compile(
          "/bigquery/v2/projects/([^/]+)/datasets/([^/]+)/tables(?:/([^/]+)(/data|/rowAccessPolicies)?)?");
  private static final Pattern JOBS =
      Pattern.compile("/bigquery/v2/projects/([^/]+)/(jobs|queries)(?:/([^/]+))?");
  private static final String RESULTS = "_results";

  /** Requests for anything else, which includes the metadata server's. */
  final List<String> unknown = new CopyOnWriteArrayList<>();

  volatile boolean refuseLabels;
  volatile boolean refusePolicies;

  private final StandInTables tables;
  private final Map<String, ObjectNode> jobs = new HashMap<>();
  private final Map<String, ObjectNode> results = new HashMap<>();

  private record Reply(int status, JsonNode body) {
    static Reply error(int status, String message) {
      ObjectNode body = Json.object();
      body.putObject("error").put("code", status).put("message", message);
      return new Reply(status, body);
    }
  }

  StandInRest(StandInTables tables, int port) throws IOException {
    this.tables = tables;
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    server.createContext("/", this::serve);
    server.start();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      InputStream in = exchange.getRequestBody();
      boolean zipped = "gzip".equals(exchange.getRequestHeaders().getFirst("Content-Encoding"));
      String body =
          new String(
              (zipped ? new GZIPInputStream(in) : in).readAllBytes(), StandardCharsets.UTF_8);
      String method =
          Objects.requireNonNullElse(
              exchange.getRequestHeaders().getFirst("X-HTTP-Method-Override"),
              exchange.getRequestMethod());
      Reply reply;
      try {
        reply =
            route(
                method,
                exchange.getRequestURI().getPath(),
                Objects.requireNonNullElse(exchange.getRequestURI().getQuery(), ""),
                Json.read(body.isEmpty() ? "{}" : body, ObjectNode.class));
      } catch (RuntimeException e) {
        reply = Reply.error(400, e.toString());
      }
      byte[] bytes = Json.write(reply.body()).getBytes(StandardCharsets.UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(reply.status(), bytes.length);
      exchange.getResponseBody().write(bytes);
    }
  }

  private Reply route(String method, String path, String query, ObjectNode body) {
    Matcher table = TABLES.matcher(path);
    Matcher job = JOBS.matcher(path);
    if (table.matches() && table.group(2).equals(RESULTS)) {
      return new Reply(200, results.get(table.group(3)));
    }
    if (table.matches() && "/rowAccessPolicies".equals(table.group(4))) {
      return policies(table.group(1) + "." + table.group(2) + "." + table.group(3), query);
    }
    if (table.matches()) {
      String id =
          table.group(3) == null ? body.at("/tableReference/tableId").asText() : table.group(3);
      return table(method, table.group(1) + "." + table.group(2) + "." + id, body);
    }
    if (job.matches() && body.at("/configuration/dryRun").asBoolean()) {
      String sql = body.at("/configuration/query/query").asText();
      return tables.rowPolicies.keySet().stream()
              .anyMatch(name -> sql.contains("`" + name + "` FOR SYSTEM_TIME"))
          ? Reply.error(
              403, "Access Denied: Time travel is forbidden on a table with row access policies")
          : new Reply(200, body);
    }
    if (job.matches()) {
      String id = job.group(3) == null ? start(job.group(1), body) : job.group(3);
      return jobs.containsKey(id)
          ? new Reply(200, (job.group(2).equals("jobs") ? jobs : results).get(id))
          : Reply.error(404, "Not found: Job " + id);
    }
    unknown.add(method + " " + path);
    return Reply.error(404, "Not found");
  }

  /** Lists one policy a page. */
  private Reply policies(String table, String query) {
    if (refusePolicies) {
      return Reply.error(403, "Access Denied");
    }
    List<String> names =
        tables.rowPolicies.getOrDefault(table, Map.of()).keySet().stream().sorted().toList();
    int at = query.isEmpty() ? 0 : Integer.parseInt(query.replace("pageToken=", ""));
    ObjectNode page = Json.object();
    if (at < names.size()) {
      page.putArray("rowAccessPolicies")
          .addObject()
          .putObject("rowAccessPolicyReference")
          .put("policyId", names.get(at));
    }
    if (at + 1 < names.size()) {
      page.put("nextPageToken", String.valueOf(at + 1));
    }
    return new Reply(200, page);
  }

  private Reply table(String method, String name, ObjectNode body) {
    if (method.equals("POST")) {
      return new Reply(200, tables.create(name, body));
    }
    Optional<ObjectNode> found = tables.find(name);
    if (found.isEmpty()) {
      return Reply.error(404, "Not found: Table " + name);
    }
    if (method.equals("DELETE")) {
      tables.delete(name);
    } else if (method.equals("PATCH") && refuseLabels) {
      return Reply.error(403, "Access Denied: bigquery.tables.update");
    } else if (method.equals("PATCH")) {
      body.path("labels")
          .properties()
          .forEach(
              label -> found.get().withObject("/labels").set(label.getKey(), label.getValue()));
    }
    return new Reply(200, found.get());
  }

  /** Runs a job at once. As in BigQuery, one that fails is accepted and holds its error. */
  private String start(String project, ObjectNode request) {
    String id = request.at("/jobReference/jobId").asText("job" + jobs.size());
    String sql = request.at("/configuration/query/query").asText(request.path("query").asText());
    ObjectNode job = Json.object();
    job.putObject("jobReference").put("projectId", project).put("jobId", id).put("location", "US");
    job.putObject("statistics").putObject("query");
    ObjectNode query = job.putObject("configuration").putObject("query").put("query", sql);
    query
        .putObject("destinationTable")
        .put("projectId", project)
        .put("datasetId", RESULTS)
        .put("tableId", id);
    ObjectNode status = job.putObject("status").put("state", "DONE");
    ObjectNode result = Json.object().put("jobComplete", true);
    result.set("jobReference", job.get("jobReference"));
    try {
      describe(tables.execute(sql), result);
    } catch (IllegalArgumentException e) {
      ObjectNode error =
          status
              .putObject("errorResult")
              .put("reason", "invalidQuery")
              .put("message", e.getMessage());
      result.putArray("errors").add(error);
    }
    jobs.put(id, job);
    results.put(id, result);
    return id;
  }

  private static void describe(List<List<Object>> rows, ObjectNode result) {
    ArrayNode fields =
        result.put("totalRows", String.valueOf(rows.size())).putObject("schema").putArray("fields");
    IntStream.range(0, rows.isEmpty() ? 1 : rows.get(0).size())
        .forEach(i -> fields.addObject().put("name", "f" + i).put("type", "STRING"));
    ArrayNode listed = result.putArray("rows");
    for (List<Object> row : rows) {
      ArrayNode cells = listed.addObject().putArray("f");
      row.forEach(value -> cells.addObject().put("v", String.valueOf(value)));
    }
  }
}
