package dev.cairn.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.error.Refusal;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/** One random history of the {@link Model}: changes, edits, expiry, runs and crashes. */
final class PlannerHistory {
  private static final int ROUNDS = 10;
  private static final int RETENTION = 30;
  private static final List<List<String>> SHAPES =
      List.of(
          List.of("[orders, revenue, buyers]", "[[metric_time__month], [customer__channel]]"),
          List.of("[orders, revenue]", "[[metric_time__month], [customer__channel]]"),
          List.of("[takings, buyers]", "[[metric_time__week], [metric_time__month]]"),
          List.of("[orders, weekly, earlier]", "[[metric_time]]"),
          List.of("[orders, weekly]", "[[metric_time]]"),
          List.of("[ever, revenue]", "[]"));

  private final Random random;
  private final Model model = new Model();
  private final List<String> steps = new ArrayList<>();
  private final boolean expires;

  PlannerHistory(int seed) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    expires = random.nextBoolean();
    model.logged = seed % 2 == 0;
    model.today = LocalDate.of(2025, 2, 10);
    model.retention = expires ? "retention: " + RETENTION + " days" : "";
    model.write(DaySet.between(model.today.minusDays(15), model.today));
    reshape();
  }

  List<String> steps() {
    return steps;
  }

  void play() {
    for (int round = 0; round < ROUNDS; round++) {
      List<String> defined = List.of(model.metrics, model.rollups, model.options);
      int factor = model.factor;
      change();
      if (!run(request(), random.nextInt(3) == 0)) {
        model.metrics = defined.get(0);
        model.rollups = defined.get(1);
        model.options = defined.get(2);
        model.factor = factor;
      }
    }
    if (run(PlanRequest.everything(model.today), false)) {
      assertThat(model.plan(PlanRequest.everything(model.today)).idle())
          .as("a second run")
          .isTrue();
    }
  }

  private void change() {
    DaySet days = someDays(3);
    switch (random.nextInt(8)) {
      case 0 -> step("write " + days, () -> model.write(days));
      case 1 -> step("delete " + days, () -> model.delete(days));
      case 2 -> step("rejoin " + days, () -> model.change(Reason.DIMENSION_CHANGED, days));
      case 3 -> step("edit revenue", () -> model.factor = 3 - model.factor);
      case 4 ->
          step(
              "toggle keep_states",
              () -> model.options = model.options.isEmpty() ? "keep_states: true" : "");
      case 5 -> reshape();
      default -> passTime(1 + random.nextInt(12));
    }
    if (expires && random.nextInt(12) == 0) {
      // No run comes for about as long as the retention.
      passTime(RETENTION - 15 + random.nextInt(25));
    }
  }

  private void reshape() {
    List<String> shape = SHAPES.get(random.nextInt(SHAPES.size()));
    model.metrics = shape.get(0);
    model.rollups = shape.get(1);
    steps.add("define " + shape);
  }

  private void passTime(int days) {
    steps.add(days + " days pass");
    model.write(DaySet.between(model.today.plusDays(1), model.today.plusDays(days)));
    model.today = model.today.plusDays(days);
    if (expires) {
      model.drop(DaySet.before(model.today.minusDays(RETENTION - 1)));
    }
  }

  private PlanRequest request() {
    DaySet range = someDays(20);
    return new PlanRequest(
        Optional.of(range.first()).filter(day -> random.nextInt(3) == 0),
        Optional.of(range.last()).filter(day -> random.nextInt(3) == 0),
        random.nextInt(8) == 0,
        random.nextInt(8) == 0,
        false,
        model.today);
  }

  /** Returns false if the run is refused, which only lost rows can bring about. */
  private boolean run(PlanRequest request, boolean crashes) {
    steps.add(
        "run %s%s%s%s"
            .formatted(
                request.range(),
                request.force() ? " --force" : "",
                request.dropOutdated() ? " --drop-outdated" : "",
                crashes ? " with crashes" : ""));
    Plan plan = model.plan(request);
    if (!plan.refusals().isEmpty()) {
      assertThat(plan.refusals())
          .extracting(Refusal::message)
          .allMatch(why -> why.startsWith("Source ") || (expires && why.contains("frozen days")));
      steps.add("refused");
      return false;
    }
    Map<List<Object>, String> frozen = expires ? model.frozenValues() : Map.of();
    model.run(plan, () -> !crashes || random.nextBoolean());
    frozen.forEach(
        (key, value) -> assertThat(model.stored(key)).as("frozen %s", key).contains(value));
    model.assertFreshDaysAreRight();
    return true;
  }

  /** Returns up to {@code most} days, none of which has expired or is still to come. */
  private DaySet someDays(int most) {
    LocalDate first = model.today.minusDays(random.nextInt(15));
    return DaySet.between(first, first.plusDays(random.nextInt(most)))
        .minus(DaySet.from(model.today.plusDays(1)));
  }

  private void step(String what, Runnable action) {
    steps.add(what);
    action.run();
  }
}
