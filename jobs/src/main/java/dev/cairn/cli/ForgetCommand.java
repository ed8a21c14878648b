package dev.cairn.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.erasure.Receipt;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.text.Json;
import dev.cairn.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "forget", description = "Remove keys of an entity from all that Cairn has written.")
final class ForgetCommand extends BaseCommand {
  @Option(
      names = "--entity",
      paramLabel = "NAME",
      required = true,
      description = "The entity, such as customer.")
  String entity = "";

  @Option(names = "--key", paramLabel = "VALUE", description = "A key to forget. Repeatable.")
  List<String> keys = new ArrayList<>();

  @Option(names = "--keys", paramLabel = "FILE", description = "A file with one key a line.")
  @Nullable String keysFile;

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    List<String> all = new ArrayList<>(keys);
    if (keysFile != null) {
      all.addAll(KeysFile.read(keysFile, cairn.platform().storage()));
    }
    Receipt receipt;
    try (ProgressDisplay terminal = new ProgressDisplay(err(), cairn.platform())) {
      receipt = cairn.forget(entity, all, terminal);
    }
    ResultTable table =
        new ResultTable(
            List.of("name", "rows_deleted", "rows_changed"),
            receipt.erased().stream()
                .map(item -> ResultTable.row(item.name(), item.deleted(), item.changed()))
                .toList());
    ObjectNode json =
        Json.object()
            .put("entity", receipt.entity())
            .put("keys", receipt.keys())
            .put("at", receipt.at().toString())
            .put("complete", receipt.outOfReach().isEmpty())
            .putPOJO("mirrors", receipt.mirrors())
            .putPOJO("out_of_reach", receipt.outOfReach());
    json.set("erased", table.records());
    print(
        json,
        table,
        () ->
            (table.rows().isEmpty() ? "" : table.table())
                + receipt.mirrors().stream().map("Refreshed %s.\n"::formatted).collect(joining())
                + (receipt.outOfReach().isEmpty()
                    ? "Forgot %s of '%s' at %s.\n"
                        .formatted(
                            NumberFormats.count(receipt.keys(), "key"),
                            receipt.entity(),
                            receipt.at())
                    : ""));
    return fail(
        cairn,
        receipt.outOfReach().stream()
            .map(why -> new UserError(ErrorCode.NOT_FORGOTTEN, why))
            .toList());
  }
}
