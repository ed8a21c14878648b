package dev.cairn.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import dev.cairn.model.View;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Random histories of one view, without Spark. A day of the source is a revision number, and a day
 * of the view is the SQL and the revisions that it was computed from. {@code -Dseed=N
 * -Dhistories=N} tries others.
 */
class ViewPlannerPropertyTest {
  private static final LocalDate FIRST = LocalDate.of(2025, 1, 1);
  private static final DaySet CALENDAR = DaySet.between(FIRST, FIRST.plusDays(29));
  private static final String PLAIN = "SELECT * FROM t";
  private static final String DAILY = "SELECT * FROM t WHERE d = {{ ds }}";
  private static final String RANGED =
      "SELECT * FROM t WHERE d BETWEEN {{ start_date }} AND {{ end_date }}";
  private static final String BY_DAY = "strategy: delete+insert, incremental_key: d";
  private static final String APPEND = "strategy: append, incremental_key: d";
  private static final String MERGE = "strategy: merge, unique_key: k";

  /** A view, and how many days before its own a day of it reads. */
  enum Kind {
    DAYS(BY_DAY, PLAIN, 0),
    DAYS_OF_A_WINDOW(BY_DAY, DAILY, 2),
    DAYS_OF_A_RANGE(BY_DAY, RANGED, 0),
    DAYS_THAT_READ_ALL(BY_DAY, PLAIN, ViewDependencies.ENDLESS),
    REPLACED("type: table", PLAIN, ViewDependencies.ENDLESS),
    REPLACED_RANGE("type: table", RANGED, 0),
    APPENDED(APPEND, PLAIN, 0),
    APPENDED_DAILY(APPEND, DAILY, 0),
    MERGED(MERGE, PLAIN, ViewDependencies.ENDLESS),
    MERGED_DAILY(MERGE, DAILY, 0);

    private final String settings;
    private final String sql;
    private final int back;

    Kind(String settings, String sql, int back) {
      this.settings = settings;
      this.sql = sql;
      this.back = back;
    }
  }

  @ParameterizedTest
  @EnumSource(Kind.class)
  void freshDaysEqualARebuildAndNoDayIsLeftOut(Kind kind) {
    long first = Long.getLong("seed", 1);
    for (long seed = first; seed < first + Integer.getInteger("histories", 60); seed++) {
      History history = new History(kind, seed);
      for (int step = 0; step < 20; step++) {
        history.step();
        history.assertFreshDaysAreRight();
      }
      history.assertOneRunCatchesUp();
    }
  }

  private static final class History implements InputInspector {
    private final Kind kind;
    private final View view;
    private final Random random;
    private final List<String> story = new ArrayList<>();
    private final List<DaySet> commits = new ArrayList<>();
    private final NavigableMap<LocalDate, Integer> source = new TreeMap<>();
    private final Map<LocalDate, String> table = new HashMap<>();
    private Optional<Ledger> ledger = Optional.empty();
    private LocalDate today = FIRST.plusDays(12);
    private int edits;

    History(Kind kind, long seed) {
      this.kind = kind;
      this.random = new Random(seed);
      String header =
          "-- @cairn.materialization: {%s, first_timestamp: %s}\n".formatted(kind.settings, FIRST);
      this.view =
          Definitions.read(List.of(new DefinitionFile("v.sql", header + kind.sql)), "")
              .views()
              .get(0);
      story.add("seed " + seed);
      DaySet.between(FIRST, FIRST.plusDays(9)).days().forEach(day -> source.put(day, 0));
    }

    void step() {
      LocalDate day = FIRST.plusDays(random.nextInt(25));
      switch (random.nextInt(8)) {
        case 0, 1 -> commit("write", day, () -> source.put(day, commits.size()));
        case 2 -> commit("delete", day, () -> source.remove(day));
        case 3 -> {
          today = today.plusDays(1);
          story.add("today is " + today);
        }
        case 4 -> story.add("edit " + ++edits);
        default ->
            run(
                new PlanRequest(
                    Optional.of(day).filter(unused -> random.nextInt(3) == 0),
                    Optional.of(day.plusDays(3)).filter(unused -> random.nextInt(3) == 0),
                    random.nextInt(5) == 0,
                    random.nextInt(5) == 0,
                    false,
                    today),
                random.nextInt(4) == 0 ? day : DayRange.MAX);
      }
    }

    private void commit(String what, LocalDate day, Runnable change) {
      story.add(what + " " + day);
      commits.add(DaySet.between(day, day));
      change.run();
    }

    /** Carries out a plan as {@code ViewUpdate} does, and crashes after the batch up to a day. */
    private void run(PlanRequest request, LocalDate crash) {
      ViewPlan plan = plan(request);
      story.add("run %s up to %s: %s %s".formatted(request, crash, plan.days(), plan.refusals()));
      if (!plan.refusals().isEmpty()) {
        return;
      }
      boolean anew = plan.rewrite() == ViewPlan.Rewrite.ALL;
      boolean batched =
          plan.design().byDay()
              && plan.design().mode() != ViewDesign.Mode.REPLACE
              && !(anew && ledger.isPresent());
      DaySet done =
          plan.days().intersect(batched ? DaySet.between(DayRange.MIN, crash) : DaySet.ALL);
      if (done.isEmpty() && !plan.days().isEmpty()) {
        return;
      }
      if (appends()) {
        assertThat(done.intersect(DaySet.from(today).plus(plan.ledger().held())))
            .as("appended early or twice: %s", story)
            .isEqualTo(DaySet.NONE);
      }
      Map<LocalDate, String> before = Map.copyOf(table);
      table.keySet().removeIf(day -> anew || plan.clear().contains(day));
      done.intersect(CALENDAR).days().forEach(day -> table.put(day, rebuilt(day)));
      assertThat(CALENDAR.minus(plan.changed()).days())
          .as("changed unannounced: %s", story)
          .allMatch(day -> Objects.equals(before.get(day), table.get(day)));
      StaleDays rest =
          StaleDays.of(Reason.FORCED, "", plan.days().minus(plan.ledger().stale().days()));
      ledger = Optional.of(plan.ledger().marking(rest).without(plan.clear()).built(done));
    }

    void assertFreshDaysAreRight() {
      ViewPlan plan = plan(PlanRequest.everything(today));
      DaySet fresh = plan.ledger().held().minus(plan.ledger().stale().days());
      // An appended day keeps the rows of the SQL of its time.
      String ignored = appends() ? "^\\d+" : "^$";
      assertThat(fresh.intersect(CALENDAR).days())
          .as("fresh and wrong: %s", story)
          .allMatch(
              day ->
                  table
                      .getOrDefault(day, "none")
                      .replaceAll(ignored, "")
                      .equals(rebuilt(day).replaceAll(ignored, "")));
    }

    void assertOneRunCatchesUp() {
      run(PlanRequest.everything(today), DayRange.MAX);
      ViewPlan next = plan(PlanRequest.everything(today));
      if (!next.refusals().isEmpty()) {
        return;
      }
      assertThat(next.idle()).as("a second run has work: %s", story).isTrue();
      assertThat(source.keySet())
          .as("left out: %s", story)
          .allMatch(next.forAnswer().after().held()::contains);
      if (!appends()) {
        assertThat(next.early()).as("not stored: %s", story).isEqualTo(DaySet.NONE);
        assertThat(next.ledger().stale().list()).as("still stale: %s", story).isEmpty();
      }
    }

    private boolean appends() {
      return view.kind() == View.Kind.APPEND;
    }

    private String rebuilt(LocalDate day) {
      return edits
          + " "
          + (kind.back == ViewDependencies.ENDLESS
              ? source
              : source.subMap(day.minusDays(kind.back), true, day, true));
    }

    private ViewPlan plan(PlanRequest request) {
      boolean timed = kind.back != ViewDependencies.ENDLESS;
      ViewDependencies.Read read =
          timed
              ? new ViewDependencies.Read(
                  "t", ViewDependencies.Role.TIMED, "", "d", List.of("d"), -kind.back, 0, false)
              : ViewDependencies.Read.whole("t", List.of("d"));
      ViewDependencies dependencies =
          new ViewDependencies(
              "",
              Map.of("d", "date", "k", "int"),
              List.of(),
              "d",
              "d",
              List.of(read),
              true,
              false,
              timed,
              "");
      ViewDesign design =
          ViewDesign.of(
              view,
              view.name(),
              "sql" + edits,
              ZoneOffset.UTC,
              dependencies,
              name -> Optional.empty());
      return ViewPlanner.plan(
          design,
          request,
          DaySet.NONE,
          new StoredView(ledger, DaySet.NONE, Optional.empty()),
          this);
    }

    @Override
    public Observation observe(
        TrackedInput tracked, Optional<InputCheckpoint> before, DaySet unverifiable) {
      int seen = before.map(known -> Integer.parseInt(known.version())).orElse(commits.size());
      DaySet changed = DaySet.union(commits.subList(seen, commits.size()).stream());
      return new Observation(
          String.valueOf(commits.size()),
          DaySet.of(source.keySet()),
          0,
          0,
          StaleDays.of(Reason.SOURCE_CHANGED, "t", changed));
    }
  }
}
