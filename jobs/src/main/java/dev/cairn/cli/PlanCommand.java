package dev.cairn.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.error.UserError;
import dev.cairn.lake.Engine;
import dev.cairn.plan.Request;
import dev.cairn.run.Assessment;
import dev.cairn.source.Sources;
import dev.cairn.text.Amounts;
import dev.cairn.text.Json;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "plan", description = "Print what materialize would do, and why. Writes nothing.")
final class PlanCommand extends ProjectCommand {
  @Mixin RunOptions options = new RunOptions();

  @Override
  int run(Engine engine) {
    Request request = options.request(engine);
    Sources sources = new Sources(engine);
    List<Assessment> assessments =
        options.selection.required(engine, readProject(engine)).stream()
            .map(target -> new Assessment(engine, sources, target, request, false))
            .toList();
    List<PlanReport> reports = assessments.stream().map(PlanReport::new).toList();

    ObjectNode json = Json.object();
    json.putArray("materializations").addAll(reports.stream().map(PlanReport::json).toList());
    print(
        json,
        new Grid(PlanReport.COLUMNS, reports.stream().flatMap(PlanReport::rows).toList()),
        () -> text(assessments, reports));
    return fail(
        engine,
        assessments.stream()
            .flatMap(assessment -> assessment.refusals(options.maxScan(engine)).stream())
            .map(UserError::refused)
            .toList());
  }

  private static String text(List<Assessment> assessments, List<PlanReport> reports) {
    String body =
        reports.stream()
            .map(
                report ->
                    report.text()
                        + report.notes().stream().map(note -> "\n  " + note).collect(joining())
                        + "\n")
            .collect(joining());
    long tables =
        assessments.stream()
            .flatMap(assessment -> assessment.plan().tables().stream())
            .filter(table -> !table.idle())
            .count();
    long bytes =
        assessments.stream()
            .mapToLong(assessment -> assessment.bytes(assessment.plan().reads()))
            .sum();
    return body
        + (tables == 0
            ? ""
            : "\nPlan: %s to write, about %s to read.\n"
                .formatted(Amounts.count(tables, "table"), Amounts.bytes(bytes)));
  }
}
