package dev.cairn.refresh;

import static dev.cairn.Till.listed;
import static dev.cairn.Till.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Till;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClosedDaysTest {
  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) throws IOException {
    lake = Till.open(root);
  }

  @Test
  void closedDaysStayAreServedAndShowTheirDriftUntilTheyAreReopened() {
    String metrics = "amount, buyers, month_before";
    Till.define(lake, metrics, "");
    lake.materialize();
    Till.define(lake, metrics, "closed_through: 2025-01-05");
    lake.materialize();
    lake.always("--set", "cairn.compute.method=rows");
    lake.sql("UPDATE @s.sales SET amount = amount * 2, email = 'cat@mail'");
    lake.materialize("--force");
    String months =
        "SELECT metric_time__month, amount, buyers, month_before FROM @cairn.daily__by_metric_time__month";
    assertThat(lake.rows(months)).containsExactly("[2025-01-01,20,2,null]", "[2025-02-01,40,1,20]");
    assertThat(rows(lake, "query --metrics amount")).isEqualTo("[[60]]");
    assertThat(rows(lake, "query --metrics amount --no-cache")).isEqualTo("[[70]]");
    assertThat(lake.cairn("sql", "SELECT sum(amount) FROM s.sales").at("/rows/0/0").asInt())
        .isEqualTo(70);
    assertThat(lake.refused(1, "query", "--metrics", "amount", "--group-by", "customer"))
        .contains("closed", "--start-time 2025-01-06");
    assertThat(listed(lake.cairn("status").at("/materializations/0/tables/0/drift"), "start"))
        .containsExactly("01-05", "02-05");
    assertThat(
            listed(
                lake.cairn("diff", "--all").path("differences"),
                "metric",
                "period",
                "old",
                "new",
                "closed"))
        .containsExactly("amount 01-01 20 30 true", "month_before 02-01 20 30 false");
    lake.cairn("verify", "--all");

    Till.define(lake, "amount, month_before", "closed_through: 2025-01-05");
    assertThat(lake.refused(1, "materialize", "--all")).contains("Removing 'buyers'", "--adopt");
    Till.define(lake, metrics, "closed_through: 2999-01-01");
    assertThat(lake.refused(2, "materialize", "--all")).contains("not over");
    Till.define(lake, metrics, "closed_through: 2025-01-04");
    lake.materialize();
    assertThat(lake.rows(months)).containsExactly("[2025-01-01,30,1,null]", "[2025-02-01,40,1,30]");
    lake.verify();
  }

  @Test
  void aRefusalNamesOnlyTheMaterializationThatIsInTheWay() {
    Till.define(lake, "amount", "closed_through: 2025-01-05");
    lake.write(
        "totals.yaml",
        "materialization: {name: totals, metrics: [amount], dimensions: [metric_time], closed_through: 2025-01-06}");
    lake.materialize();
    // The only open day goes, which is not half of the built ones.
    lake.sql("DELETE FROM @s.sales WHERE day = '2025-02-05'");
    assertThat(lake.materialize()).contains("02-05 source_changed");
    lake.sql("UPDATE @s.sales SET amount = amount * 2");
    String[] byShop = {"query", "--metrics", "amount", "--group-by", "metric_time,shop"};
    assertThat(lake.refused(1, byShop))
        .contains("cairn.totals has closed days on which", "--start-time 2025-01-07")
        .doesNotContain("cairn.daily");
    lake.edit("totals.yaml", "[amount]", "[amount, top]");
    assertThat(lake.refused(1, byShop)).contains("another definition", "--adopt");
  }
}
