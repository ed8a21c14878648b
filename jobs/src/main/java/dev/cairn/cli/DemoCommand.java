package dev.cairn.cli;

import static dev.cairn.text.Sql.quote;

import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.catalog.Warehouse;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import dev.cairn.platform.Parallel;
import dev.cairn.platform.storage.Storage;
import dev.cairn.text.Resources;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description =
        "Generate a small marketplace, materialize it, and show what a second run redoes.")
final class DemoCommand extends BaseCommand {
  private static final String MARK = ".cairn-demo";
  private static final Pattern TABLE =
      Pattern.compile("^-- table: (\\S+)$([^;]+);", Pattern.MULTILINE);

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Where the demo's files go. Default: ./cairn-demo")
  String dir = "cairn-demo";

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    if (sandbox != null) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "demo makes a warehouse of its own, so it does not go with --sandbox.");
    }
    String home = dir + "/warehouse";
    try (ProjectSnapshot own = open(Optional.of(home)).snapshot()) {
      Warehouse warehouse = own.store().warehouse();
      err().println("Generating 120 days of a marketplace in " + dir);
      generate(warehouse);
      List<String> materialize =
          new ArrayList<>(
              List.of(
                  "materialize",
                  "--all",
                  "--definitions",
                  dir + "/definitions",
                  "--warehouse",
                  home,
                  "--format",
                  format.name()));
      overrides.forEach((key, value) -> materialize.addAll(List.of("--set", key + "=" + value)));
      Optional.ofNullable(config).ifPresent(file -> materialize.addAll(List.of("--config", file)));

      int status = step("Building the tables", materialize);
      if (status == 0) {
        show(warehouse);
        status = step("Running it again", materialize);
      }
      if (status == 0) {
        warehouse
            .session()
            .sql(
                "INSERT INTO "
                    + table(warehouse, "shop.orders")
                    + " VALUES (-1, 7, 7, 250.00, false, TIMESTAMP_NTZ '2025-02-14 09:30:00')");
        status = step("An order of February 14 arrives late", materialize);
      }
      err()
          .println(
              "\nNext: cd "
                  + dir
                  + ", edit definitions/metrics.yaml, and try cairn plan --all or cairn status.");
      return status;
    }
  }

  /** Starts afresh only in a folder that the demo made itself. */
  private void generate(Warehouse warehouse) {
    Storage storage = warehouse.storage();
    Path folder = new Path(dir);
    if (!storage.list(folder).isEmpty() && !storage.exists(new Path(folder, MARK))) {
      throw new UserError(
          ErrorCode.NOT_OWNER,
          dir + " is in use for something else. Name an empty folder with --dir.");
    }
    storage.replace(new Path(folder, MARK), "");
    Stream.of("shop", String.join(".", warehouse.settings().schema()))
        .forEach(schema -> storage.delete(new Path(folder, "warehouse/" + schema)));
    for (String file :
        List.of(
            "definitions/sources.yaml",
            "definitions/metrics.yaml",
            "definitions/priced_orders.sql")) {
      // Edits are the user's, and stay.
      storage.create(new Path(folder, file), resource(file).stripTrailing());
    }
    Parallel.map(
        TABLE.matcher(resource("data.sql")).results().toList(),
        query ->
            warehouse
                .session()
                .sql(
                    "CREATE TABLE "
                        + table(warehouse, query.group(1))
                        + " USING "
                        + warehouse.format().name()
                        + " AS "
                        + query.group(2)));
  }

  private int step(String title, List<String> arguments) {
    err().println("\n" + title + ":\n$ cairn materialize --all");
    return Main.run(arguments.toArray(String[]::new), out(), err());
  }

  private void show(Warehouse warehouse) {
    TableName monthly =
        new TableName(List.of("sales__by_metric_time__month")).orIn(warehouse.settings().schema());
    for (TableName name : List.of(monthly.sibling("sales"), monthly)) {
      if (warehouse.catalog().find(name).isPresent()) {
        Dataset<Row> rows =
            warehouse
                .session()
                .sql("SELECT * FROM " + warehouse.catalog().sql(name) + " ORDER BY ALL LIMIT 4");
        Column[] rounded =
            Arrays.stream(rows.schema().fields())
                .map(
                    field ->
                        field.dataType().equals(DataTypes.DoubleType)
                            ? functions
                                .round(functions.col(quote(field.name())), 3)
                                .as(field.name())
                            : functions.col(quote(field.name())))
                .toArray(Column[]::new);
        ResultTable resultTable = ResultTable.of(rows.select(rounded), warehouse.settings().zone());
        err().println("\nThe first rows of " + name + ":");
        print(resultTable.json(), resultTable);
      }
    }
  }

  private static String table(Warehouse warehouse, String name) {
    return warehouse.catalog().sql(TableName.parse(name).orElseThrow());
  }

  private static String resource(String name) {
    return Resources.text(DemoCommand.class, "/dev/cairn/marketplace/" + name);
  }
}
