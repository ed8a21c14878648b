package dev.cairn.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Till;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ColumnCommentsTest {
  private static final String WARNING =
      "Do not sum this column: its values do not add up across rows.";

  @Test
  void columnsFollowTheirDescriptionsAndKeepWhatOthersWrote(@TempDir Path root) throws IOException {
    Lakehouse lake = Till.open(root);
    lake.edit(
        "sales.yaml",
        "{name: shop, ",
        "{name: shop, description: \"The buyer's shop \\\\ ${x}\", ");
    Till.define(lake, "amount, buyers, mean", "");
    lake.materialize();
    assertThat(comments(lake))
        .containsExactly("", "The buyer's shop \\ ${x}", "", WARNING, WARNING);
    assertThat(lake.rows("DESCRIBE HISTORY @cairn.daily")).hasSize(1);
    assertThat(lake.run("status", "--check").status()).isZero();

    lake.sql("ALTER TABLE @cairn.daily ALTER COLUMN mean COMMENT 'Ask finance.'");
    lake.edit("sales.yaml", "{name: buyers, ", "{name: buyers, description: People who bought., ");
    assertThat(lake.materialize()).isEmpty();
    assertThat(comments(lake))
        .endsWith("People who bought.\n" + WARNING, "Ask finance.\n" + WARNING);

    lake.sql("DELETE FROM @s.sales WHERE amount = 1");
    assertThat(lake.refused(1, "status", "--check")).contains("Not up to date: daily");
    assertThat(lake.run("status").status()).isZero();
  }

  private static List<String> comments(Lakehouse lake) {
    return List.of(lake.sql("SELECT * FROM @cairn.daily").schema().fields()).stream()
        .map(field -> field.getComment().isEmpty() ? "" : field.getComment().get())
        .toList();
  }
}
