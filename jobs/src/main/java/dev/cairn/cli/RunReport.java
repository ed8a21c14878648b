package dev.cairn.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.api.RunResult;
import dev.cairn.config.Secrets;
import dev.cairn.freshness.Assessment;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.model.TableName;
import dev.cairn.refresh.MovedValues;
import dev.cairn.refresh.Outcome;
import dev.cairn.text.Json;
import dev.cairn.text.NumberFormats;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a run did, for people and for programs. */
record RunReport(RunResult result, Secrets secrets) {
  ObjectNode json() {
    ObjectNode json =
        Json.object()
            .put("run", result.run().id())
            .put("seconds", result.took().toMillis() / 1000.0);
    ArrayNode reports = json.putArray("materializations");
    for (Outcome outcome : result.outcomes()) {
      ObjectNode own =
          done(outcome)
              .map(planned -> PlanOutput.of(planned).json())
              .orElseGet(() -> PlanOutput.json(outcome.node()));
      reports.add(own.put("outcome", outcome.label()).put("rows", outcome.totalRows()));
      if (outcome.node() instanceof MaterializationNode) {
        ArrayNode largest =
            own.putObject("moved").put("values", outcome.moved().count()).putArray("largest");
        outcome
            .moved()
            .largest()
            .forEach(
                move ->
                    largest
                        .addObject()
                        .put("metric", move.metric())
                        .putPOJO("dimensions", Json.plain(move.dimensions()))
                        .putPOJO("old", Json.plain(move.old()))
                        .putPOJO("new", Json.plain(move.now())));
      }
      if (!outcome.notes().isEmpty()) {
        own.putPOJO("notes", notes(outcome));
      }
      outcome
          .failure()
          .ifPresent(failure -> own.setAll(BaseCommand.errorJson(failure, secrets::redact)));
    }
    return json;
  }

  ResultTable resultTable() {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (Outcome outcome : result.outcomes()) {
      Map<TableName, DaySet> written = done(outcome).map(Assessment::written).orElse(Map.of());
      for (TableName table :
          done(outcome).isPresent() ? outcome.node().tables() : List.<TableName>of()) {
        rows.add(
            ResultTable.row(
                table.toString(),
                written.getOrDefault(table, DaySet.NONE).size(),
                outcome.rows().getOrDefault(table, 0L)));
      }
    }
    return new ResultTable(List.of("table", "days", "rows"), rows);
  }

  boolean worked() {
    return result.outcomes().stream()
        .flatMap(outcome -> done(outcome).stream())
        .anyMatch(planned -> !planned.idle());
  }

  String text() {
    String closing =
        result.failures().isEmpty()
            ? (worked() || result.mirrored() ? "Done in %s.\n" : "Nothing to do. Checked in %s.\n")
                .formatted(NumberFormats.time(result.took()))
            : "";
    return (worked() ? resultTable().table() : "")
        + result.outcomes().stream().map(RunReport::moves).collect(joining())
        + closing;
  }

  private static String moves(Outcome outcome) {
    MovedValues moved = outcome.moved();
    return moved.count() == 0
        ? ""
        : "%s: %s moved.\n"
                .formatted(
                    outcome.node().name(), NumberFormats.count(moved.count(), "published value"))
            + moved.largest().stream()
                .map(
                    move ->
                        "  %s: %s -> %s at %s\n"
                            .formatted(move.metric(), move.old(), move.now(), move.dimensions()))
                .collect(joining());
  }

  List<String> notes() {
    return result.outcomes().stream().flatMap(outcome -> notes(outcome).stream()).toList();
  }

  private static List<String> notes(Outcome outcome) {
    return Stream.concat(
            done(outcome).stream().flatMap(planned -> PlanOutput.of(planned).notes().stream()),
            outcome.notes().stream())
        .toList();
  }

  private static Optional<Assessment> done(Outcome outcome) {
    return outcome.failure().isEmpty() ? outcome.planned() : Optional.empty();
  }
}
