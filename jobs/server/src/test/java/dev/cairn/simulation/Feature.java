package dev.cairn.simulation;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;

/**
 * A trait of a whole history. Each seed turns on a few, so that a project stays small and yet every
 * pair turns up among some hundred seeds.
 */
enum Feature {
  DBT(55),
  /** Metrics may read the visits as well as the orders. */
  SECOND_SOURCE(25),
  JOIN(50),
  SECOND_HOP(40),
  /** A join to the row that was valid at the time. */
  VALIDITY(20),
  /** The orders are read through a view. */
  VIEW(35),
  DECLARED_SPINE(35),
  CUSTOM_GRAIN(35),
  HOURLY(10),

  /** The data lies around today, and otherwise in early 2024. */
  RECENT(35),
  DAYS_TO_COME(50),
  /** The data lies around the start of the year 2000. */
  LAST_CENTURY(20),
  /** A few rows lie centuries away from the others. */
  STRAY_DATES(12),
  ROWS_WITHOUT_TIME(30),
  NOT_A_NUMBER(15),
  TIME_ZONE(40),

  /** The sources are Iceberg tables. */
  ICEBERG(25),
  ICEBERG_V3(50),
  DELETION_VECTORS(30),
  CHANGE_FEED(30),
  COLUMN_MAPPING(25),
  PARTITIONED_SOURCES(25),

  ROLLUPS(55),
  SECOND_MATERIALIZATION(15),
  PARTITION_BY(25),
  CLUSTER_BY(12),
  KEEP_STATES(25),
  FAST_CACHE(20),
  TTL(20),
  /** The tables hold only the customers with the highest keys. */
  LIMIT(15),
  /** At some point the sources begin to drop their older rows. */
  RETENTION(70),
  SMALL_BATCHES(10),
  DATAFRAME_AGGREGATION(12),
  WEEKS_FROM_SATURDAY(25),
  /** Tables and queries name their zone, and the project has another. */
  OWN_ZONE(25),
  /** By queries, such a history takes several times as long as another. */
  BY_NAME(2);

  private final int percent;

  Feature(int percent) {
    this.percent = percent;
  }

  static Set<Feature> choose(Dice dice) {
    Set<Feature> chosen = EnumSet.noneOf(Feature.class);
    for (Feature feature : values()) {
      // Two thirds of Iceberg's histories merge on read.
      int percent = feature == DELETION_VECTORS && chosen.contains(ICEBERG) ? 66 : feature.percent;
      boolean wanted = dice.chance(percent) || feature.name().equals(System.getProperty("with"));
      if (wanted && feature.goesWith(chosen)) {
        chosen.add(feature);
      }
    }
    return chosen;
  }

  /** Returns whether this makes sense beside the features that are declared before it. */
  private boolean goesWith(Set<Feature> earlier) {
    return switch (this) {
      case ICEBERG_V3 -> earlier.contains(ICEBERG);
      case CHANGE_FEED, COLUMN_MAPPING -> !earlier.contains(ICEBERG);
      case SECOND_HOP -> earlier.contains(JOIN);
      case VALIDITY, DECLARED_SPINE -> earlier.contains(DBT);
      case CUSTOM_GRAIN -> earlier.contains(DECLARED_SPINE);
      case HOURLY, STRAY_DATES -> !earlier.contains(DECLARED_SPINE);
      case DAYS_TO_COME, TTL -> earlier.contains(RECENT);
      case LAST_CENTURY, SMALL_BATCHES ->
          !earlier.contains(RECENT) && !earlier.contains(STRAY_DATES);
      case LIMIT -> earlier.contains(DBT) && !earlier.contains(TTL) && !earlier.contains(ROLLUPS);
      case RETENTION ->
          earlier.contains(RECENT)
              && Collections.disjoint(
                  earlier, Set.of(DECLARED_SPINE, HOURLY, STRAY_DATES, TTL, LIMIT));
      // A view would count its days, and their age, in the project's zone.
      case OWN_ZONE -> !(earlier.contains(VIEW) && earlier.contains(RECENT));
      case BY_NAME -> !earlier.contains(FAST_CACHE);
      default -> true;
    };
  }
}
