package dev.cairn.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes up the steps of a history: rounds of a few events and a run, with checks between them. */
final class Script {
  private static final int EVENTS_A_ROUND = 2;

  private final Dice dice;
  private final Setup setup;
  private final Data data;
  private final Changes changes;
  private final Projects projects;
  private Project project;

  Script(Dice dice, Changes changes, Projects projects, Project project) {
    this.dice = dice;
    this.setup = project.setup();
    this.data = changes.data();
    this.changes = changes;
    this.projects = projects;
    this.project = project;
  }

  List<Step> steps(List<StepKind> kinds) {
    List<Step> steps = new ArrayList<>();
    if (kinds.contains(StepKind.CRASH) && dice.chance(30)) {
      steps.add(crash());
    }
    steps.addAll(List.of(Run.ALL, check()));
    for (int i = 0; i < kinds.size(); i += EVENTS_A_ROUND) {
      for (StepKind kind : kinds.subList(i, Math.min(i + EVENTS_A_ROUND, kinds.size()))) {
        steps.addAll(make(kind));
        if (dice.chance(75)) {
          steps.add(check());
        }
      }
      steps.add(Run.ALL);
      if (dice.chance(50)) {
        steps.add(check());
      }
    }
    steps.add(new AuditSteps.AsOf());
    return steps;
  }

  private Step check() {
    return dice.chance(80) ? Query.choose(dice, project) : PlainSql.choose(dice, project);
  }

  private Step crash() {
    return new Mishaps.Crash(dice.below(5), dice.chance(40), List.of());
  }

  private Step writeToView() {
    return new Mishaps.WriteToView(
        dice.oneOf(
            "DELETE FROM $table WHERE id % 3 = 1",
            "UPDATE $table SET units = 77 WHERE id % 4 = 2",
            "UPDATE $table SET happened = happened + INTERVAL 1 DAY WHERE id % 5 = 0",
            "INSERT INTO $table SELECT * FROM $table WHERE id % 4 = 1"));
  }

  /** The next run finds some batches staged, and a source that has changed since. */
  private List<Step> crashInViewRebuild(String table) {
    project = project.with(project.view().orElseThrow().edited());
    return List.of(
        new DefinitionSteps.Redefine(project),
        new Mishaps.Crash(
            1 + dice.below(3), dice.chance(40), List.of("--set", "cairn.batch.days=3")),
        changes.any(table));
  }

  /** An event that would do nothing by itself comes with a change of rows. */
  private List<Step> make(StepKind kind) {
    String table = changes.facts();
    return switch (kind) {
      case INSERT -> List.of(changes.insert(table));
      case UPDATE -> List.of(changes.update(table));
      case DELETE -> List.of(changes.delete(table));
      case MERGE -> List.of(changes.merge());
      case DELETE_BY_KEY ->
          List.of(
              new TableSteps.DeleteByKey(
                  Data.ORDERS,
                  List.of(1 + dice.below(Data.FIRST_ORDERS), 1 + dice.below(Data.FIRST_ORDERS))),
              changes.any(Data.ORDERS));
      case DELETE_FIRST_DAY -> List.of(Change.delete(Data.ORDERS, Change.Where.is("id", -1)));
      case JOINED_CHANGE -> List.of(changes.joined());
      case SPINE_GAP -> List.of(Change.delete(Data.SPINE, Change.Where.is("day", data.day())));
      case OPTIMIZE -> List.of(changes.insert(table), optimize(table));
      case RESTORE ->
          List.of(
              dice.chance(50) ? changes.insert(table) : changes.any(table),
              dice.oneOf(optimize(table), optimize(table), Run.ALL, changes.any(table)),
              new TableSteps.Restore(table, dice.oneOf(1, 1, 2, 3)));
      case VACUUM -> List.of(changes.update(table), new TableSteps.Vacuum(table));
      case REPLACE ->
          List.of(
              new TableSteps.Replace(
                  table,
                  data.newFacts(2),
                  dice.chance(40),
                  dice.oneOf(setup.amount(), ColumnType.DOUBLE)));
      case TABLE_PROPERTY -> List.of(changes.any(table), property(table), changes.any(table));
      case ADD_COLUMN -> List.of(new TableSteps.AddColumn(table), changes.any(table));
      case MOVE_COLUMN -> List.of(new TableSteps.MoveColumn(table));
      case RENAME_COLUMN ->
          List.of(
              dice.oneOf(new TableSteps.SwapNames(table), new TableSteps.DropAndAddColumn(table)));
      case EDIT -> edit(table);
      case EXPIRE -> expire();
      case KEEP_DIMENSIONS -> List.of(new DefinitionSteps.KeepDimensions(changes.customer()));
      case PARTIAL_RUN -> List.of(changes.update(table), new Run(Optional.of(pastRange())));
      case CRASH ->
          Stream.concat(
                  dice.chance(40) ? edit(table).stream() : Stream.of(),
                  Stream.of(changes.any(table), crash()))
              .toList();
      case RIVAL ->
          List.of(
              changes.insert(table),
              new Mishaps.Rival(dice.below(3), changes.any(table), dice.chance(60)));
      case HOUSEKEEPING -> List.of(dice.oneOf(Housekeeping.values()));
      case CLOSE ->
          List.of(
              new AuditSteps.Close(
                  data.day(),
                  setup.has(Feature.JOIN) && dice.chance(30)
                      ? changes.customer()
                      : changes.any(table)));
      case WAIT -> List.of(new AuditSteps.Wait(data.day()));
      case ADOPT -> List.of(new AuditSteps.Adopt());
      case SANDBOX -> List.of(new AuditSteps.InSandbox(changes.any(table)));
      case FORGET -> List.of(new AuditSteps.Forget(1 + dice.below(4)));
      case UNKNOWN_FEATURE -> List.of(new Mishaps.UnknownFeature());
      case OUTSIDE_WRITE -> List.of(new Mishaps.OutsideWrite());
      case WRITE_TO_VIEW -> List.of(writeToView());
      case CRASH_IN_VIEW_REBUILD -> crashInViewRebuild(table);
      case BROKEN_NEIGHBOUR -> List.of(changes.insert(Data.ORDERS), new Mishaps.BrokenNeighbour());
      case REPEATED_KEY -> List.of(new Mishaps.RepeatedKey(Questions.about(dice, project)));
      case DAMAGE ->
          List.of(
              new Damage(
                  dice.until(
                      () -> dice.oneOf(Damage.Target.values()), target -> target.fits(project)),
                  dice.chance(50)),
              changes.tables().contains(Data.CUSTOMERS) ? changes.joined() : changes.any(table));
      case VERIFY -> List.of(new Verify(changes.update(table)));
    };
  }

  private Days pastRange() {
    return dice.until(
            () -> Questions.range(dice, setup), days -> !days.first().isAfter(setup.today()))
        .notAfter(setup.today());
  }

  private static Step optimize(String table) {
    return new TableSteps.Compact(table);
  }

  private Step property(String table) {
    return new TableSteps.Reconfigure(table, dice.chance(50));
  }

  private List<Step> edit(String table) {
    if (project.retention()) {
      return List.of(new DefinitionSteps.EditExpired());
    }
    project = projects.edit(project);
    Step edit = new DefinitionSteps.Redefine(project);
    return dice.chance(40) ? List.of(edit, changes.any(table)) : List.of(edit);
  }

  private List<Step> expire() {
    project = project.withRetention();
    data.leaveExpiredDays();
    return List.of(new DefinitionSteps.Expire(), changes.any(Data.ORDERS));
  }
}
