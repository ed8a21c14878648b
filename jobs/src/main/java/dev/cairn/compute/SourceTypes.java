package dev.cairn.compute;

import dev.cairn.lake.DeclaredText;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.Relations;
import dev.cairn.text.Sql;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StringType;

/** Gives dimensions back the CHAR and VARCHAR types that they lose on their way through states. */
public final class SourceTypes {
  private SourceTypes() {}

  /** {@code rows} have a column for each of the aggregate's groups, under its name. */
  public static Dataset<Row> restore(Dataset<Row> rows, Aggregate aggregate, Relations sources) {
    Dataset<Row> restored = rows;
    for (Map.Entry<String, Field> group : aggregate.groups().entrySet()) {
      if (rows.schema().apply(group.getKey()).dataType() instanceof StringType) {
        Field field = group.getValue();
        String source =
            sources.of(field.join().map(Join::target).orElse(aggregate.facts().source()));
        Dataset<Row> original =
            rows.sparkSession()
                .sql("SELECT " + Sql.enclose(field.term().expr()) + " FROM " + source);
        restored =
            DeclaredText.set(
                restored, group.getKey(), DeclaredText.of(original.schema().fields()[0]));
      }
    }
    return restored;
  }
}
