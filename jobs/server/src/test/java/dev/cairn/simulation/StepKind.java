package dev.cairn.simulation;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** The kinds of event between two runs. Each seed uses a few, and {@link Script} makes them up. */
enum StepKind {
  INSERT,
  UPDATE,
  DELETE,
  MERGE,
  DELETE_BY_KEY,
  DELETE_FIRST_DAY,
  JOINED_CHANGE,
  SPINE_GAP,
  OPTIMIZE,
  RESTORE,
  VACUUM,
  REPLACE,
  TABLE_PROPERTY,
  ADD_COLUMN,
  MOVE_COLUMN,
  RENAME_COLUMN,
  EDIT,
  EXPIRE,
  KEEP_DIMENSIONS,
  PARTIAL_RUN,
  CRASH,
  RIVAL,
  HOUSEKEEPING,
  OUTSIDE_WRITE,
  WRITE_TO_VIEW,
  CRASH_IN_VIEW_REBUILD,
  UNKNOWN_FEATURE,
  BROKEN_NEIGHBOUR,
  REPEATED_KEY,
  DAMAGE,
  VERIFY,
  CLOSE,
  WAIT,
  ADOPT,
  SANDBOX,
  FORGET;

  /** Returns whether the manual settles what such a step leads to in a project. */
  private boolean fits(Project project, List<MetricKind> metrics) {
    Setup setup = project.setup();
    boolean byDay = project.inDays();
    boolean noView = project.view().isEmpty();
    boolean joinedView = project.hasView(view -> view.shape() == View.Shape.JOINED);
    return switch (this) {
      case DELETE_FIRST_DAY -> noView;
      case JOINED_CHANGE -> setup.hasAny(Feature.JOIN, Feature.VALIDITY) || joinedView;
      case SPINE_GAP -> setup.has(Feature.DECLARED_SPINE) && !setup.has(Feature.CUSTOM_GRAIN);
      case RENAME_COLUMN -> setup.hasAny(Feature.COLUMN_MAPPING, Feature.ICEBERG);
      case UNKNOWN_FEATURE -> !setup.has(Feature.ICEBERG);
      case EXPIRE -> setup.has(Feature.RETENTION);
      case KEEP_DIMENSIONS ->
          setup.has(Feature.JOIN)
              && !setup.has(Feature.TTL)
              && byDay
              && noView
              && metrics.stream().allMatch(MetricKind::hasStates);
      case REPEATED_KEY -> setup.has(Feature.JOIN) && !joinedView;
      case PARTIAL_RUN -> !project.gathers();
      case BROKEN_NEIGHBOUR -> !project.gathers() && !setup.has(Feature.LIMIT);
      case WRITE_TO_VIEW, CRASH_IN_VIEW_REBUILD ->
          project.hasView(view -> view.strategy().freezes()) && !setup.has(Feature.RETENTION);
      case RIVAL, DAMAGE -> !setup.has(Feature.BY_NAME);
      case VERIFY -> noView && !metrics.contains(MetricKind.CONVERSION);
      case CLOSE -> byDay && !project.gathers() && !setup.has(Feature.TTL);
      case WAIT -> byDay && noView && !setup.has(Feature.TTL);
      case ADOPT, SANDBOX -> !project.gathers();
      case FORGET -> !project.gathers() && !setup.has(Feature.BY_NAME);
      default -> true;
    };
  }

  /** Returns how often it is chosen where it fits. Those that seldom fit or matter need more. */
  private int weight(Project project) {
    return switch (this) {
      case MOVE_COLUMN -> project.hasView(view -> view.shape() == View.Shape.UNITED) ? 10 : 1;
      case DELETE_BY_KEY, OPTIMIZE, VACUUM, TABLE_PROPERTY ->
          project.setup().has(Feature.ICEBERG) ? 5 : 1;
      case WRITE_TO_VIEW, CRASH_IN_VIEW_REBUILD -> 8;
      case EDIT, JOINED_CHANGE, KEEP_DIMENSIONS -> 5;
      case CLOSE, WAIT -> 4;
      case ADOPT, SANDBOX, FORGET -> 2;
      case UPDATE, CRASH, DAMAGE, RESTORE, RENAME_COLUMN, SPINE_GAP, VERIFY -> 3;
      default -> 1;
    };
  }

  /** Returns some kinds that fit, in the order in which they happen. One may come twice. */
  static List<StepKind> choose(int count, Dice dice, Project project, List<MetricKind> metrics) {
    List<StepKind> pool =
        Stream.of(values())
            .filter(kind -> kind != EXPIRE && kind.fits(project, metrics))
            .flatMap(kind -> Collections.nCopies(kind.weight(project), kind).stream())
            .toList();
    List<StepKind> chosen = new ArrayList<>(dice.some(count, pool));
    if (EXPIRE.fits(project, metrics)) {
      chosen.set(dice.below(2), EXPIRE);
    }
    return chosen;
  }
}
