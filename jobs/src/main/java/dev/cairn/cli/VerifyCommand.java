package dev.cairn.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.api.RunOptions;
import dev.cairn.check.Verifier;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.text.Json;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "verify",
    description =
        "Recompute by the plain path and compare with what is stored. Exits 1 on a difference.")
final class VerifyCommand extends BaseCommand {
  @Mixin SelectionFlags selection = new SelectionFlags();
  @Mixin TimeOptions times = new TimeOptions();

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {

    ObjectNode json = Json.object();
    ArrayNode reports = json.putArray("materializations");
    List<List<@Nullable Object>> rows = new ArrayList<>();
    List<UserError> differences = new ArrayList<>();
    List<UserError> failures = new ArrayList<>();
    RunOptions options =
        times.bound(
            RunOptions.of(selection.required(snapshot::graph)), cairn.platform().settings().zone());
    for (Verifier.Result result : snapshot.verify(options)) {
      ObjectNode report = reports.addObject().put("name", result.node().name());
      ArrayNode tables = report.putArray("tables");
      result
          .failure()
          .ifPresent(
              failure -> {
                snapshot.store().damageMarkers().markDamaged(failure);
                failures.add(failure);
                report.put("failed", true).put("code", failure.code().name());
                result
                    .node()
                    .tables()
                    .forEach(
                        table ->
                            rows.add(
                                ResultTable.row(table.toString(), "failed", null, null, null)));
              });
      for (Verifier.Verdict verdict : result.verdicts()) {
        tables
            .addObject()
            .put("table", verdict.table().toString())
            .put("equal", verdict.equal())
            .put("differing_rows", verdict.differing())
            .putPOJO("compared", PlanReport.ranges(verdict.compared()))
            .putPOJO("skipped", PlanReport.ranges(verdict.skipped()))
            .putPOJO("differing", PlanReport.ranges(verdict.days()))
            .putPOJO("examples", verdict.examples());
        rows.add(
            ResultTable.row(
                verdict.table().toString(),
                result(verdict),
                shown(verdict.compared()),
                shown(verdict.skipped()),
                verdict.differing()));
        if (!verdict.equal()) {
          String where = verdict.days().isEmpty() ? "" : " on " + shown(verdict.days());
          differences.add(
              new UserError(
                  ErrorCode.VERIFY_DIFFERS,
                  "%s differs from a rebuild%s:\n  %s"
                      .formatted(verdict.table(), where, String.join("\n  ", verdict.examples()))));
        }
      }
    }
    print(
        json,
        new ResultTable(List.of("table", "result", "compared", "skipped", "differing_rows"), rows));
    if (!differences.isEmpty()) {
      differences.add(
          new UserError(
              ErrorCode.VERIFY_DIFFERS,
              "Run materialize to repair it, with --force and the range if plan finds nothing to do."));
    }
    failures.addAll(differences);
    return fail(cairn, failures);
  }

  private static String result(Verifier.Verdict verdict) {
    if (!verdict.equal()) {
      return "differs";
    }
    return verdict.compared().isEmpty() ? "nothing to compare" : "equal";
  }

  private static String shown(DaySet days) {
    return days.equals(DaySet.ALL) ? "all days" : days.toString();
  }
}
