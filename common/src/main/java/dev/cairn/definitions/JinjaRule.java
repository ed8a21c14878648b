package dev.cairn.definitions;

import dev.cairn.text.Jinja;
import java.util.Optional;
import java.util.Set;

/** What Jinja the value of a key may hold. A key that is not listed here may hold none. */
enum JinjaRule {
  /** Mere prose, or a call that is checked when its name is looked up. */
  ANY(
      "description owner owners model dbt_model metrics dimensions group_by order_by rollups dimension_sets"),
  FILTER("filter constraint where where_filters where_sql_template"),
  SQL("expr sql_query"),
  NONE("");

  private static final String RENDER =
      " In a dbt project, you can run 'dbt parse' and point --definitions at target/semantic_manifest.json.";

  @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
  private final Set<String> keys;

  JinjaRule(String keys) {
    this.keys = Set.of(keys.split(" ", -1));
  }

  /** In what dbt wrote, only the filters are still to be rendered. */
  static JinjaRule of(String key, boolean handWritten) {
    if (FILTER.keys.contains(key)) {
      return FILTER;
    }
    if (!handWritten || ANY.keys.contains(key)) {
      return ANY;
    }
    return SQL.keys.contains(key) ? SQL : NONE;
  }

  /** Returns why a value is refused, if it is. */
  Optional<String> refusal(String key, String value) {
    Optional<Jinja> use =
        switch (this) {
          case ANY -> Optional.empty();
          case FILTER -> Jinja.inFilter(value);
          case SQL -> Jinja.inSql(value);
          case NONE -> Jinja.in(value).stream().findFirst();
        };
    return use.map(found -> found.refusal("'" + key + "'") + (this == FILTER ? "" : RENDER));
  }
}
