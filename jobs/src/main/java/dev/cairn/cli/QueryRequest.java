package dev.cairn.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.error.UserError;
import dev.cairn.model.Mention;
import dev.cairn.model.MetricQuery;
import dev.cairn.model.Position;
import dev.cairn.resolve.Question;
import dev.cairn.resolve.Resolver;
import dev.cairn.resolve.TimeRange;
import dev.cairn.text.Jinja;
import dev.cairn.text.Json;
import dev.cairn.text.Spelling;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One query, as the options or a line of a batch give it. */
record QueryRequest(
    List<String> metrics,
    List<String> groupBy,
    List<String> where,
    Optional<String> start,
    Optional<String> end,
    List<String> orderBy,
    Optional<String> limit) {

  private static final List<String> KEYS =
      List.of("metrics", "group_by", "where", "start_time", "end_time", "order_by", "limit");

  /** Reads a JSON object. A value that is null or empty counts as absent. */
  static QueryRequest parse(String line) {
    JsonNode json;
    try {
      json = Json.read(line, JsonNode.class);
    } catch (UncheckedIOException e) {
      throw new UserError(
          UserError.Kind.INVALID, "The line is not JSON. Write one object a line.", e);
    }
    if (json == null || !json.isObject()) {
      throw UserError.invalid(
          "A request is a JSON object with the keys " + String.join(", ", KEYS) + ".");
    }
    json.fieldNames()
        .forEachRemaining(
            key -> {
              if (!KEYS.contains(key)) {
                throw UserError.invalid(
                    "Unknown key '%s'.%s".formatted(key, Spelling.hint(key, KEYS)));
              }
            });
    return new QueryRequest(
        texts(json, "metrics"),
        texts(json, "group_by"),
        texts(json, "where"),
        text(json, "start_time"),
        text(json, "end_time"),
        texts(json, "order_by"),
        text(json, "limit"));
  }

  Question resolve(Resolver resolver, ZoneId zone) {
    if (limit.filter(rows -> !rows.matches("\\d{1,9}")).isPresent()) {
      throw UserError.invalid(
          "The limit must be a number of rows, not '%s'.".formatted(limit.get()));
    }
    Optional<Jinja> jinja =
        where.stream().flatMap(filter -> Jinja.inFilter(filter).stream()).findFirst();
    if (jinja.isPresent()) {
      throw UserError.invalid(jinja.get().refusal("A filter"));
    }
    return resolver.question(
        new MetricQuery(
            names(metrics),
            names(groupBy),
            mentions(where.stream()),
            names(orderBy),
            limit.map(Integer::valueOf)),
        new TimeRange(
            start.map(time -> TimeOptions.parse("The start time", time, zone)),
            end.map(time -> TimeOptions.parseEnd("The end time", time, zone))));
  }

  /** Splits lists of names at their commas. */
  static List<Mention> names(List<String> lists) {
    return mentions(
        lists.stream()
            .flatMap(
                list -> list.contains("(") ? Stream.of(list) : Arrays.stream(list.split(",", -1))));
  }

  private static List<Mention> mentions(Stream<String> texts) {
    return texts
        .filter(text -> !text.isBlank())
        .map(text -> new Mention(text.strip(), Position.NOWHERE))
        .toList();
  }

  private static List<String> texts(JsonNode request, String key) {
    JsonNode value = request.path(key);
    List<String> texts = new ArrayList<>();
    for (JsonNode item : value.isArray() ? value : List.of(value)) {
      if (item.isContainerNode()) {
        throw UserError.invalid("'%s' must be text or a list of texts.".formatted(key));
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
      throw UserError.invalid("'%s' takes one value.".formatted(key));
    }
    return texts.stream().findFirst();
  }
}
