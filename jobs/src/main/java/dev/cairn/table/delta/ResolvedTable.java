package dev.cairn.table.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.catalyst.Plans;
import dev.cairn.catalyst.Trees;
import dev.cairn.platform.Fallback;
import dev.cairn.platform.Session;
import dev.cairn.text.Json;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.trees.TreeNode;

/**
 * What Spark learns of a table when it looks its name up. That takes no job, where DESCRIBE HISTORY
 * and DESCRIBE DETAIL take several.
 *
 * @param detail those keys of DESCRIBE DETAIL that need no list of files
 * @param bare whether the name stands for the table as it is stored, with no filter, mask or
 *     padding over it
 */
record ResolvedTable(long version, JsonNode detail, String schema, Object snapshot, boolean bare) {
  /** Returns nothing if this Spark does not show it. */
  static Optional<ResolvedTable> of(Session session, String sql) {
    if (!session.capabilities().sparkInternals()) {
      return Optional.empty();
    }
    Dataset<Row> rows = session.spark().table(sql);
    return Fallback.attempt(() -> of(rows));
  }

  private static ResolvedTable of(Dataset<Row> rows) {
    Object relation =
        Trees.all(Plans.of(rows))
            .filter(node -> node.nodeName().equals("LogicalRelation"))
            .map(node -> Trees.argument(node, 0))
            .reduce(
                (one, other) -> {
                  throw new IllegalStateException("The name stands for several tables");
                })
            .orElseThrow();
    Object snapshot = Trees.call(Trees.call(relation, "location"), "snapshotAtAnalysis");
    ObjectNode detail =
        (ObjectNode)
            Json.read((String) Trees.call(Trees.call(snapshot, "metadata"), "json"), JsonNode.class)
                .required("metaData");
    detail.set("properties", detail.path("configuration"));
    ArrayNode features = detail.putArray("tableFeatures");
    Trees.list(
            Trees.call(
                Trees.call(snapshot, "protocol"), "implicitlyAndExplicitlySupportedFeatures"),
            Object.class)
        .forEach(feature -> features.add((String) Trees.call(feature, "name")));
    return new ResolvedTable(
        (Long) Trees.call(snapshot, "version"),
        detail,
        rows.schema().json(),
        snapshot,
        isBare(Plans.of(rows)));
  }

  /** Returns {@code sizeInBytes} or {@code numOfFiles}, if the version's checksum has it. */
  Optional<Long> total(String name) {
    return Fallback.attemptOptional(
        () -> Trees.list(Trees.call(snapshot, name + "IfKnown"), Long.class).stream().findFirst());
  }

  String id() {
    return detail.path("id").asText();
  }

  Set<String> features() {
    return featuresIn(detail);
  }

  /** Returns the table features that a table's details list. */
  static Set<String> featuresIn(JsonNode detail) {
    Set<String> features = new TreeSet<>();
    detail.path("tableFeatures").forEach(feature -> features.add(feature.asText()));
    return features;
  }

  private static boolean isBare(TreeNode<?> plan) {
    return plan.nodeName().equals("LogicalRelation")
        || (plan.nodeName().equals("SubqueryAlias")
            && Trees.children(plan).stream().allMatch(ResolvedTable::isBare));
  }
}
