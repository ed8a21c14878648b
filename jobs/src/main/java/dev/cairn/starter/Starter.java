package dev.cairn.starter;

import dev.cairn.catalog.Warehouse;
import dev.cairn.model.Measure;
import dev.cairn.model.Metric;
import dev.cairn.model.Project;
import dev.cairn.model.Source;
import dev.cairn.platform.Failures;
import dev.cairn.source.Sources;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * First definitions for a table or a file.
 *
 * @param text one YAML file
 * @param notes what was left out or made up, which the file's comments repeat
 */
public record Starter(String name, String text, List<String> metrics, List<String> notes) {
  /**
   * Reads the source's first rows, and drafts definitions whose names {@code project} does not use.
   *
   * @param time the column that says when a row happened, if the user chose one
   */
  public static Starter of(
      Warehouse warehouse, Source source, Optional<String> time, Project project) {
    Dataset<Row> rows = warehouse.session().spark().table(new Sources(warehouse).of(source));
    ColumnRoles roles =
        Failures.during(
            "Source '%s' cannot be read".formatted(source.name()),
            () ->
                ColumnRoles.of(
                    SourceProfile.of(rows), time, column -> SourceProfile.isUnique(rows, column)));
    List<String> taken =
        Stream.concat(
                project.metrics().stream().map(Metric::name),
                project.models().stream()
                    .flatMap(model -> model.measures().stream())
                    .map(Measure::name))
            .toList();
    Draft draft = new Draft(source.name(), source.origin(), roles, taken, warehouse.today());
    return new Starter(
        source.name(), draft.text(), List.copyOf(draft.metrics()), List.copyOf(draft.notes()));
  }

  /** Returns a name that definitions allow, for that of a table or a file. */
  public static String nameFor(String text) {
    return new NameGenerator(List.of()).next(NameGenerator.words(text).isEmpty() ? "source" : text);
  }

  public String materialization() {
    return name + "_daily";
  }
}
