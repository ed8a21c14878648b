package dev.cairn.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.api.RunPlan;
import dev.cairn.error.Refusal;
import dev.cairn.freshness.Assessment;
import dev.cairn.refresh.Publisher;
import dev.cairn.text.Json;
import dev.cairn.text.NumberFormats;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "plan", description = "Print what materialize would do, and why. Writes nothing.")
final class PlanCommand extends BaseCommand {
  @Mixin RunFlags flags = new RunFlags();

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    RunPlan plan = snapshot.plan(flags.options(snapshot));
    List<Assessment> plans = plan.nodes();
    plans.stream()
        .filter(planned -> planned.idle() && Publisher.isBehind(snapshot.store(), planned))
        .forEach(
            planned ->
                err()
                    .println(
                        planned.node().name() + ": a mirror is behind, and a run catches it up."));
    plans.stream()
        .map(Assessment::node)
        .forEach(
            node ->
                snapshot
                    .graph()
                    .destination(node)
                    .ifPresent(
                        place ->
                            err()
                                .println(
                                    "%s: a run first copies %s to %s, and does its work there."
                                        .formatted(
                                            node.name(),
                                            node.nodeStorage().wide(),
                                            place.wide()))));
    ObjectNode json = Json.object();
    json.putArray("materializations")
        .addAll(plans.stream().map(planned -> PlanOutput.of(planned).json()).toList());
    json.putPOJO("refusals", plan.refusals());
    print(
        json,
        new ResultTable(PlanOutput.COLUMNS, plans.stream().flatMap(PlanOutput::rows).toList()),
        () -> text(plans));
    return fail(cairn, plan.refusals().stream().map(Refusal::asError).toList());
  }

  private static String text(List<Assessment> plans) {
    String body =
        plans.stream()
            .map(PlanOutput::of)
            .map(
                report ->
                    report.text()
                        + report.notes().stream().map(note -> "\n  " + note).collect(joining())
                        + "\n")
            .collect(joining());
    long tables = plans.stream().mapToLong(planned -> planned.written().size()).sum();
    long bytes = plans.stream().mapToLong(Assessment::bytes).sum();
    return body
        + (tables == 0
            ? ""
            : "\nPlan: %s to write, about %s to read.\n"
                .formatted(NumberFormats.count(tables, "table"), NumberFormats.bytes(bytes)));
  }
}
