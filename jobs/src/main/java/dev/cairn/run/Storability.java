package dev.cairn.run;

import dev.cairn.error.UserError;
import dev.cairn.lake.DeltaTypes;
import dev.cairn.lake.Engine;
import dev.cairn.lake.Failures;
import dev.cairn.plan.Design;
import dev.cairn.plan.State;
import dev.cairn.resolve.Aggregate;
import dev.cairn.source.Sources;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Refuses a materialization whose columns or states have a type that Delta cannot store. */
public final class Storability {
  private Storability() {}

  /** Has Spark analyse the wide table's query. Nothing is computed. */
  public static void require(Engine engine, Sources sources, Design design) {
    DaySet anyDay = DaySet.between(LocalDate.EPOCH, LocalDate.EPOCH);
    StructType schema =
        Failures.during(
            "%s: The materialization '%s' does not fit its sources"
                .formatted(design.definition().position(), design.name()),
            () -> engine.spark().sql(design.wide().query().sql(anyDay, sources)).schema());
    for (StructField field : schema.fields()) {
      require(design, "The column '" + field.name() + "'", field.dataType());
    }
    for (State state : design.states()) {
      Aggregate aggregate = state.aggregate();
      // A sum of untyped NULLs is a DOUBLE.
      String stored =
          switch (state.kind()) {
            case COUNT, SUM, TOTAL -> state.kind().add(aggregate.inputSql());
            case MIN, MAX, VALUES -> aggregate.inputSql();
          };
      require(
          design,
          "The measure '" + aggregate.measure() + "'",
          sources.typeOf(aggregate.facts().source(), stored));
    }
  }

  private static void require(Design design, String what, DataType type) {
    DeltaTypes.obstacle(type)
        .ifPresent(
            obstacle -> {
              throw UserError.invalid(
                  "%s: %s of '%s' %s"
                      .formatted(design.definition().position(), what, design.name(), obstacle));
            });
  }
}
