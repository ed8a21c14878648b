package dev.cairn.publish;

import dev.cairn.text.Hashes;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A stamp as the labels of a BigQuery table. */
final class BigQueryLabels {
  static final String CONFIG_HASH = "cairn_config_hash";

  /** A hash of the partitions and clusters, which BigQuery does not let a statement replace. */
  static final String LAYOUT = "cairn_layout";

  /** The version that is mirrored. Without one, the next run copies all rows. */
  static final String MARK = "cairn_table_version";

  /** A hash of the columns, the layout and the expiry. */
  static final String SHAPE = "cairn_shape_hash";

  private static final String FORMAT = "cairn_format_version";
  private static final String OWNER = "cairn_materialization";
  private static final String ENVIRONMENT = "cairn_environment";
  private static final String TABLE = "cairn_table";
  private static final String TABLE_ID = "cairn_table_id";
  private static final int KEPT = 54;

  private BigQueryLabels() {}

  /** Returns a text as a label can hold it. One that had to change ends in a hash. */
  static String value(String text) {
    if (text.matches("[a-z0-9_-]{0,63}")) {
      return text;
    }
    String plain = text.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_-]", "_");
    return plain.substring(0, Math.min(plain.length(), KEPT))
        + "-"
        + Hashes.of(text).substring(0, 8);
  }

  static Map<String, String> of(MirrorVersion stamp, String configHash) {
    Map<String, String> labels =
        new TreeMap<>(
            Map.of(
                FORMAT, String.valueOf(stamp.cairn()),
                OWNER, stamp.owner(),
                ENVIRONMENT, stamp.environment(),
                TABLE, stamp.table(),
                TABLE_ID, stamp.tableId(),
                MARK, stamp.mark(),
                SHAPE, stamp.shape(),
                CONFIG_HASH, configHash));
    labels.replaceAll((key, text) -> value(text));
    return labels;
  }

  /** Returns the stamp of a table that Cairn made, with its names as {@link #value} gave them. */
  static Optional<MirrorVersion> stamp(Map<String, String> labels) {
    return Optional.ofNullable(labels.get(FORMAT))
        .filter(format -> format.matches("\\d{1,9}"))
        .map(
            format ->
                new MirrorVersion(
                    Integer.parseInt(format),
                    labels.getOrDefault(OWNER, ""),
                    labels.getOrDefault(ENVIRONMENT, ""),
                    labels.getOrDefault(TABLE, ""),
                    labels.getOrDefault(TABLE_ID, ""),
                    labels.getOrDefault(MARK, ""),
                    labels.getOrDefault(SHAPE, "")));
  }
}
