package dev.cairn.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CasedNamesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          TAGS.Red + tags.blue | [Red]
          tags.red - tags.Red | [red, Red]
          str_to_map(Line).`Red` | [Red]
          payload:Items[0].Price::INT | [Items, Price]
          SELECT * FROM T UNPIVOT INCLUDE NULLS (v FOR m IN (Jan, feb AS Feb)) WHERE X | [Jan, feb, Feb]
          TO_JSON(STRUCT(Price, ABS(n) AS Units)) | [Price, Units]
          SELECT TO_JSON(STRUCT(t.*)) FROM (SELECT n * 2 AS Units FROM sales) t | [Units]
          TO_JSON(CAST(x AS STRUCT<Size: ARRAY<INT>, Units DECIMAL(9, 2)>)) | [Size, Units]
          SELECT o.Price, STRUCT(Units) FROM Shop.Orders o | []
          CAST(x AS STRUCT<a: ARRAY<INT>, b: INT>) | []
          """)
  void caseCountsOnlyWhereItIsData(String sql, String names) {
    assertThat(CasedNames.in(sql, () -> Set.of("tags"))).hasToString(names);
  }
}
