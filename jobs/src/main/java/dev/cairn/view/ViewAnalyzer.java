package dev.cairn.view;

import dev.cairn.catalyst.Plans;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Partitioning;
import dev.cairn.model.View;
import dev.cairn.plan.PartitionColumn;
import dev.cairn.plan.ViewDependencies;
import dev.cairn.platform.Lazy;
import dev.cairn.text.Spelling;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Looks at the plan of a view's SQL once, and refuses settings that do not fit its columns. Without
 * a plan, no lambda that takes one may even be made: the thin client lacks its class.
 */
public final class ViewAnalyzer {
  private static final Pattern UNFIT_NAME = Pattern.compile("(?s).*[ ,;{}()\\n\\t=].*");

  private final ViewQuery query;
  private final View view;
  private final StructType schema;
  private final Optional<LogicalPlan> plan;
  private final Optional<DayColumn> day;
  private final Lazy<InputDayOffsets> timing;

  public ViewAnalyzer(ViewQuery query) {
    this.query = query;
    this.view = query.view();
    Dataset<Row> sample = query.sample();
    this.schema = sample.schema();
    requireStorable();
    this.plan =
        !query.session().capabilities().sparkInternals()
            ? Optional.empty()
            : Optional.of(Plans.withoutCtes(Plans.of(sample)));
    requireWholeDays();
    this.day = query.reading(this::findDay);
    boolean keyed =
        view.kind() == View.Kind.APPEND
            || (view.kind() == View.Kind.DELETE_INSERT
                && day.filter(
                        column ->
                            column.name().equalsIgnoreCase(view.incrementalKey().orElseThrow()))
                    .isPresent());
    this.timing =
        new Lazy<>(
            () -> new InputDayOffsets(query, plan.orElseThrow(), keyed ? day : Optional.empty()));
  }

  public ViewDependencies dependencies() {
    Map<String, String> columns = new LinkedHashMap<>();
    Arrays.stream(schema.fields())
        .forEach(field -> columns.put(field.name(), field.dataType().catalogString()));
    Optional<List<String>> stamps =
        plan.isEmpty()
            ? Optional.empty()
            : LoadTimeColumns.of(plan.get(), query::isTable)
                .filter(
                    names ->
                        keys().noneMatch(key -> names.stream().anyMatch(key::equalsIgnoreCase)));
    boolean repeatable =
        (stamps.isPresent()
                ? query.repeatability().holdsButForTheClock()
                : query.repeatability().holds())
            && query.tables().stream().allMatch(query::inspectable);
    return new ViewDependencies(
        plan.isPresent() && day.map(DayColumn::certain).orElse(true)
            ? query.basis().orElse("")
            : "",
        columns,
        stamps.orElse(List.of()),
        day.map(DayColumn::name).orElse(""),
        day.map(DayColumn::day).orElse(""),
        InputRoles.withAges(
            query,
            plan.isPresent() ? InputRoles.of(query, timing()) : InputRoles.whole(query),
            day),
        repeatable,
        plan.isPresent() ? timing().together() : view.sql().dated() && !view.sql().daily(),
        plan.isPresent() && timing().sourced(),
        plan.isPresent() ? timing().obstacle() : "Spark Connect shows no plan");
  }

  InputDayOffsets timing() {
    return timing.get();
  }

  private Stream<String> keys() {
    return Stream.concat(view.incrementalKey().stream(), view.uniqueKey().stream());
  }

  private Optional<DayColumn> findDay() {
    Optional<String> partition = view.partitioning().map(Partitioning::column);
    Optional<DayColumn> found =
        view.incrementalKey()
            .flatMap(name -> DayColumn.of(query, plan, field("incremental_key", name)))
            .or(
                () ->
                    partition
                        .map(name -> field("partition_by", name))
                        .flatMap(
                            field ->
                                DayForm.of(field.dataType())
                                    .map(
                                        form ->
                                            new DayColumn(
                                                field.name(), form, /* certain= */ true))));
    if (found.isEmpty() && view.options().ttl().isPresent()) {
      throw invalid("'ttl' needs to know each row's day. Name a time column as incremental_key.");
    }
    if (found.isEmpty() && view.kind() == View.Kind.APPEND && !view.sql().dated()) {
      throw invalid(
          "'append' adds each day once, and needs to know each row's day. Name a time column as incremental_key, or use {{ ds }} in the SQL.");
    }
    // What is appended for a template's day is of that day, whatever it is partitioned by.
    boolean hasOwnDay =
        view.incrementalKey().isPresent()
            || !view.sql().dated()
            || view.options().ttl().isPresent();
    return hasOwnDay ? found : Optional.empty();
  }

  private void requireWholeDays() {
    if (!view.sql().dated()) {
      return;
    }
    Optional<String> mistake =
        query.reading(
            () ->
                plan.isPresent()
                    ? TemplateBounds.mistake(query, plan.get())
                    : WrittenBounds.mistake(query));
    if (mistake.isPresent()) {
      throw invalid(mistake.get());
    }
  }

  private void requireStorable() {
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (StructField field : schema.fields()) {
      if (UNFIT_NAME.matcher(field.name()).matches() || !seen.add(field.name())) {
        throw invalid(
            "A table cannot have the column '%s'%s. Give it another name with AS."
                .formatted(field.name(), seen.contains(field.name()) ? " twice" : ""));
      }
      Optional<String> obstacle = query.warehouse().format().whyNotStorable(field.dataType());
      if (obstacle.isPresent()) {
        throw invalid("The column '%s' %s".formatted(field.name(), obstacle.get()));
      }
    }
    view.incrementalKey().ifPresent(name -> field("incremental_key", name));
    view.uniqueKey().forEach(name -> field("unique_key", name));
    view.options().clusterBy().forEach(name -> field("cluster_by", name));
    view.partitioning().ifPresent(this::requireFit);
  }

  private void requireFit(Partitioning wanted) {
    StructField field = field("partition_by", wanted.column());
    var column = new PartitionColumn(wanted, field.name(), field.dataType().catalogString());
    Optional<DayForm> time = DayForm.of(field.dataType());
    boolean fits =
        switch (wanted.unit()) {
          case VALUE -> wanted.range().isEmpty() || column.integer();
          case DATE -> time.isPresent();
          case HOUR -> time.equals(Optional.of(DayForm.TIMESTAMP));
        };
    if (!fits) {
      throw invalid(
          "'partition_by' needs %s there, and '%s' is a %s."
              .formatted(
                  wanted.range().isPresent() ? "an integer" : "a timestamp",
                  field.name(),
                  field.dataType().sql()));
    }
  }

  private StructField field(String key, String name) {
    return Arrays.stream(schema.fields())
        .filter(field -> field.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                invalid(
                    "'%s' names '%s', which is no column of the query.%s"
                        .formatted(key, name, Spelling.hint(name, List.of(schema.fieldNames())))));
  }

  private UserError invalid(String message) {
    return new UserError(ErrorCode.INVALID_DEFINITION, view.position() + ": " + message);
  }
}
