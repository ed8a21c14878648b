package dev.cairn.refresh;

import static dev.cairn.Till.BY_MONTH;
import static dev.cairn.Till.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Till;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChecksTest {
  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) throws IOException {
    lake = Till.open(root);
  }

  @Test
  void aNewCheckIsTriedOnStoredRowsAndRejectedDaysAreNotServed() {
    Till.define(lake, "amount", "");
    lake.materialize();
    Till.define(lake, "amount", "checks: [{name: small, expr: amount < 20}]");
    assertThat(lake.refused(1, "materialize", "--all"))
        .contains("'small'", "1 stored row", "2025-02-05");
    assertThat(lake.refused(1, BY_MONTH.split(" "))).contains("'small'");
    Till.define(lake, "amount", "checks: [{name: no_jump, expr: amount < 3 * Previous( amount )}]");
    assertThat(lake.materialize()).isEmpty();

    lake.sql("UPDATE @s.sales SET amount = 1000 WHERE shop IS NULL");
    assertThat(lake.refused(1, "materialize", "--all"))
        .contains("'no_jump'", "amount=1000, previous(amount)=4");
    assertThat(lake.refused(1, "query", "--metrics", "amount")).contains("'no_jump'", "--no-cache");
    assertThat(rows(lake, BY_MONTH + " --start-time 2025-02-01")).isEqualTo("[[02-01,20]]");
    assertThat(rows(lake, "query --metrics amount --no-cache")).isEqualTo("[[1031]]");
    lake.sql("UPDATE @s.sales SET amount = 5 WHERE shop IS NULL");
    assertThat(rows(lake, BY_MONTH)).isEqualTo("[[01-01,16],[02-01,20]]");
    Till.define(lake, "amount", "checks: [{name: typo, expr: previous(amuont) > 0}]");
    assertThat(lake.refused(2, "materialize", "--all")).contains("previous(amuont)", "amount");
  }
}
