package dev.cairn.table.delta;

import static dev.cairn.text.Sql.quote;

import dev.cairn.platform.Session;
import dev.cairn.table.CommitTag;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RuntimeConfig;

/**
 * Runs SQL that commits. Delta takes its options from the session, so each statement gets its own.
 */
final class Statements {
  static final String PADDING_KEY = "spark.sql.readSideCharPadding";

  private Statements() {}

  /** {@code statement} is given the name of a view of the rows. */
  static void run(
      Session parent,
      Dataset<Row> rows,
      UnaryOperator<String> statement,
      Optional<CommitTag> tag,
      Map<String, String> settings) {
    String view = "cairn_" + UUID.randomUUID().toString().replace("-", "");
    rows.createOrReplaceGlobalTempView(view);
    try (Session session = parent.sibling()) {
      RuntimeConfig conf = session.spark().conf();
      settings.forEach(conf::set);
      tag.ifPresent(
          own -> {
            conf.set(DeltaSetup.METADATA_KEY, own.metadata());
            own.fencingToken()
                .ifPresent(
                    token -> {
                      conf.set(DeltaSetup.APPLICATION_KEY, DeltaEditor.APPLICATION);
                      conf.set(DeltaSetup.TRANSACTION_KEY, token);
                    });
          });
      conf.set(DeltaSetup.PREFIX + "schema.autoMerge.enabled", true);
      // The rows are computed already.
      conf.set(DeltaSetup.PREFIX + "merge.materializeSource", "none");
      conf.set("spark.sql.join.preferSortMergeJoin", false);
      session.sql(statement.apply(quote(conf.get("spark.sql.globalTempDatabase")) + "." + view));
    } finally {
      rows.sparkSession().catalog().dropGlobalTempView(view);
    }
  }
}
