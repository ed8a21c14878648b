package dev.cairn.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.api.Query;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.text.Json;
import dev.cairn.text.Spelling;
import dev.cairn.time.Times;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads a query as JSON: one line of {@code query --batch}, or a request to the server. */
public final class BatchLine {

  private static final List<String> KEYS =
      List.of(
          "metrics",
          "group_by",
          "where",
          "start_time",
          "end_time",
          "order_by",
          "limit",
          "having",
          "time_zone",
          "saved_query");

  private BatchLine() {}

  /** Reads a JSON object. A value that is null or empty counts as absent. */
  public static Query parse(String line) {
    JsonNode json;
    try {
      json = Json.read(line, JsonNode.class);
    } catch (UncheckedIOException e) {
      throw new UserError(
          ErrorCode.INVALID_QUERY, "The line is not JSON. Write one object a line.", e);
    }
    if (json == null || !json.isObject()) {
      throw new UserError(
          ErrorCode.INVALID_QUERY,
          "A request is a JSON object with the keys " + String.join(", ", KEYS) + ".");
    }
    json.fieldNames()
        .forEachRemaining(
            key -> {
              if (!KEYS.contains(key)) {
                throw new UserError(
                    ErrorCode.INVALID_QUERY,
                    "Unknown key '%s'.%s".formatted(key, Spelling.hint(key, KEYS)));
              }
            });
    return new Query(
        texts(json, "metrics"),
        texts(json, "group_by"),
        texts(json, "where"),
        text(json, "start_time"),
        text(json, "end_time"),
        texts(json, "order_by"),
        text(json, "limit").map(BatchLine::limit),
        texts(json, "having"),
        text(json, "time_zone").map(BatchLine::zone),
        text(json, "saved_query"));
  }

  static ZoneId zone(String name) {
    return Times.zone(name)
        .orElseThrow(
            () ->
                new UserError(
                    ErrorCode.INVALID_QUERY,
                    "The time zone must be one such as UTC or Europe/Amsterdam, not '%s'."
                        .formatted(name)));
  }

  static int limit(String rows) {
    if (!rows.matches("\\d{1,9}")) {
      throw new UserError(
          ErrorCode.INVALID_QUERY, "The limit must be a number of rows, not '%s'.".formatted(rows));
    }
    return Integer.parseInt(rows);
  }

  private static List<String> texts(JsonNode request, String key) {
    JsonNode value = request.path(key);
    List<String> texts = new ArrayList<>();
    for (JsonNode item : value.isArray() ? value : List.of(value)) {
      if (item.isContainerNode()) {
        throw new UserError(
            ErrorCode.INVALID_QUERY, "'%s' must be text or a list of texts.".formatted(key));
      }
      if (!item.asText("").isBlank()) {
        texts.add(item.asText());
      }
    }
    return texts;
  }

  private static Optional<String> text(JsonNode request, String key) {
    List<String> texts = texts(request, key);
    if (texts.size() > 1) {
      throw new UserError(ErrorCode.INVALID_QUERY, "'%s' takes one value.".formatted(key));
    }
    return texts.stream().findFirst();
  }
}
