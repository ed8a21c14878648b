package dev.cairn.answer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Kiosks;
import dev.cairn.Lakehouse;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.api.Query;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UserFunctionsTest {
  private static final AtomicInteger CALLS = new AtomicInteger();

  @Test
  void aFilterThatCallsOneIsAskedOnceAboutEachSourceRow(@TempDir Path root) throws IOException {
    Lakehouse lake = Kiosks.built(root);
    lake.edit(
        "takings.yaml",
        "measures: [",
        "measures: [{name: cents, agg: sum, expr: paid * 100, create_metric: true}, ");
    try (ProjectSnapshot snapshot = lake.library().snapshot()) {
      UDF1<String, Boolean> sampled = place -> CALLS.incrementAndGet() > 0;
      snapshot
          .sources()
          .session()
          .spark()
          .udf()
          .register("sampled", functions.udf(sampled, DataTypes.BooleanType).asNondeterministic());

      assertThat(
              snapshot.query(Query.of("paid").where("upper(kiosk__place) = 'PARK'")).tablesRead())
          .containsExactly("cairn.takings__states");
      assertThat(snapshot.query(Query.of("paid").where("sampled(kiosk__place)")).tablesRead())
          .containsExactly("town.kiosks", "town.sales");
      assertThat(snapshot.query(Query.of("cents").where("sampled(kiosk__place)")).rows())
          .hasToString("[[32100]]");
      assertThat(CALLS).hasValue(3);
    }
  }
}
