package dev.cairn.compute;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.State;
import dev.cairn.platform.Failures;
import dev.cairn.resolve.Aggregate;
import dev.cairn.source.Sources;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Refuses a materialization whose columns or states have a type that no table can store. */
public final class StorableTypeCheck {
  private StorableTypeCheck() {}

  /** Has Spark analyse the wide table's query. Nothing is computed. */
  public static void require(Sources sources, MaterializationDesign design) {
    DaySet anyDay = DaySet.between(LocalDate.EPOCH, LocalDate.EPOCH);
    StructType schema =
        Failures.during(
            "%s: The materialization '%s' does not fit its sources"
                .formatted(design.definition().position(), design.name()),
            () -> sources.session().sql(design.wide().query().sql(anyDay, sources)).schema());
    for (StructField field : schema.fields()) {
      require(sources, design, "The column '" + field.name() + "'", field.dataType());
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
          sources,
          design,
          "The measure '" + aggregate.measure() + "'",
          sources.typeOf(aggregate.facts().source(), stored));
    }
  }

  private static void require(
      Sources sources, MaterializationDesign design, String what, DataType type) {
    sources
        .warehouse()
        .format()
        .whyNotStorable(type)
        .ifPresent(
            obstacle -> {
              throw new UserError(
                  ErrorCode.INVALID_DEFINITION,
                  "%s: %s of '%s' %s"
                      .formatted(design.definition().position(), what, design.name(), obstacle));
            });
  }
}
