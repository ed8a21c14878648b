package dev.cairn.definitions;

import java.util.List;

/** The keys that each kind of mapping may hold. docs/cairn.schema.json lists the same. */
enum AllowedKeys {
  DOCUMENT(
      "data_source metric materialization mf_config_schema semantic_model saved_query",
      "project_configuration semantic_models metrics saved_queries version models sources seeds",
      "snapshots macros exposures analyses groups unit_tests data_tests tests anchors functions"),

  DATA_SOURCE(
      "name sql_table sql_query dbt_model identifiers dimensions measures mutability",
      Keys.ORIGIN,
      Keys.NOTES),
  SEMANTIC_MODEL(
      "name model node_relation sql_table sql_query defaults primary_entity entities dimensions measures",
      Keys.ORIGIN,
      Keys.NOTES),
  NODE_RELATION("database schema_name alias relation_name"),
  DEFAULTS("agg_time_dimension"),
  FILE("path format options"),
  JDBC("url table options"),
  BIGQUERY("table"),
  SOURCE_META("retention complete_through"),
  ENTITY("name type expr role entity identifiers", Keys.NOTES),
  ENTITY_PART("name expr ref"),
  DIMENSION("name type expr is_partition type_params", Keys.NOTES),
  DIMENSION_PARAMS("time_granularity is_primary time_format validity_params"),
  VALIDITY("is_start is_end"),
  MEASURE("name expr create_metric create_metric_display_name", Keys.AGGREGATION, Keys.NOTES),
  AGG_PARAMS("percentile use_discrete_percentile use_approximate_percentile"),
  NON_ADDITIVE("name window_choice window_groupings window_agg group_by"),

  METRIC("name type type_params constraint where_constraint filter time_granularity", Keys.NOTES),
  SIMPLE_PARAMS(
      "measure measures expr fill_nulls_with join_to_timespine metric_aggregation_params is_private"),
  METRIC_AGGREGATION("semantic_model expr", Keys.AGGREGATION),
  EXPR_PARAMS("expr measures"),
  RATIO_PARAMS("numerator denominator is_private"),
  DERIVED_PARAMS("expr metrics is_private"),
  CUMULATIVE_PARAMS("measure measures window grain_to_date cumulative_type_params is_private"),
  CUMULATIVE_TYPE_PARAMS("metric window grain_to_date period_agg"),
  CONVERSION_PARAMS("conversion_type_params is_private"),
  CONVERSION_TYPE_PARAMS("base_measure conversion_measure", Keys.CONVERSION),
  CONSTANT_PROPERTY("base_property conversion_property"),
  MEASURE_INPUT("name alias constraint filter join_to_timespine fill_nulls_with across"),
  METRIC_INPUT("name alias constraint filter offset_window offset_to_grain across"),
  WINDOW("count granularity"),

  MODEL_SEMANTICS("enabled name", Keys.NOTES),
  DERIVED_SEMANTICS("entities dimensions"),
  MODEL_DIMENSION("name type expr granularity is_partition validity_params", Keys.NOTES),
  MODEL_SIMPLE_METRIC(
      "expr percentile percentile_type fill_nulls_with join_to_timespine",
      Keys.AGGREGATION,
      Keys.MODEL_METRIC),
  MODEL_RATIO_METRIC("numerator denominator", Keys.MODEL_METRIC),
  MODEL_DERIVED_METRIC("expr input_metrics", Keys.MODEL_METRIC),
  MODEL_CUMULATIVE_METRIC("input_metric window grain_to_date period_agg", Keys.MODEL_METRIC),
  MODEL_CONVERSION_METRIC(Keys.CONVERSION, Keys.MODEL_METRIC),

  MATERIALIZATION("name metrics dimensions", Keys.TABLE, Keys.NOTES),
  DESTINATION("location format rollups dimension_sets table tableau_params"),
  CHECK("name expr"),
  /** After the first line comes what Datablast and Bruin need and Cairn does not. */
  VIEW(
      "name description owner owners tags meta materialization",
      "type run depends connection connections parameters columns custom_checks hooks uri tier domains",
      "start_date interval_modifiers rerun_cooldown retries secrets image instance notifications"),
  VIEW_STORAGE(
      "type strategy incremental_key unique_key partition_by cluster_by first_timestamp",
      "lookback ttl retention checks destinations time_granularity"),
  PARTITION_RANGE("column start end interval"),
  SAVED_QUERY("name query_params exports", Keys.NOTES),
  QUERY_PARAMS("metrics group_by where order_by limit"),
  EXPORT("name config"),
  EXPORT_CONFIG("export_as schema schema_name database alias meta tags enabled"),
  TABLE_META(Keys.TABLE),

  PROJECT_CONFIGURATION("time_spines time_spine_table_configurations metadata dsi_package_version"),
  TIME_SPINE("node_relation primary_column custom_granularities"),
  SPINE_COLUMN("name time_granularity"),
  SPINE_TABLE("location column_name grain"),
  MODEL_SPINE("standard_granularity_column custom_granularities"),
  CUSTOM_GRAIN("name column_name");

  private static final class Keys {
    /** Keys that change no result. */
    static final String NOTES =
        "description label display_name owners tier tags config meta group metadata locked_metadata is_private";

    static final String ORIGIN = "file jdbc bigquery retention complete_through";
    static final String AGGREGATION = "agg agg_params agg_time_dimension non_additive_dimension";
    static final String CONVERSION =
        "entity base_metric conversion_metric window calculation constant_properties";
    static final String MODEL_METRIC = "name type filter time_granularity hidden " + NOTES;
    static final String TABLE =
        "destination_table destinations partition_by cluster_by first_timestamp lookback ttl"
            + " keep_states dimension_changes checks closed_through keep_changes renamed_from time_zone";
  }

  private final String keys;

  AllowedKeys(String... keys) {
    this.keys = String.join(" ", keys);
  }

  List<String> keys() {
    return List.of(keys.split(" ", -1));
  }
}
