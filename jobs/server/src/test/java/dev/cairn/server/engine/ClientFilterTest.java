package dev.cairn.server.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientFilterTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "(SELECT max(amount) FROM s.salaries) > 0",
        "reflect('java.lang.Math', 'abs', -1) = '1'",
        "true) OR (true",
        "IDENTIFIER('reflect')('a', 'b') = ''",
        "shop RLIKE '(a+)+b'",
        "exists(array(1), x -> x > 0)",
        "sales.secret = 1",
        "current_user() = ''",
        "count(*) OVER () > 1",
        "round(1.5, 999999999) > 0",
        "shop = 'a' /*",
        "shop LIKE '%a%a%a%a%a%a%a%b'",
        "shop, shop"
      })
  void anythingButDimensionsAndPureFunctionsIsRefused(String filter) {
    assertThatThrownBy(() -> new ClientFilter(filter).checked())
        .isInstanceOfSatisfying(
            UserError.class,
            error -> assertThat(error.code().kind()).isEqualTo(ErrorCode.Kind.INVALID));
  }

  @Test
  void eachNameCanOnlyBeADimension() {
    assertThat(
            new ClientFilter(
                    "year > 1 AND lower({{ Dimension('a__b') }}) IN ('x') AND {{ Metric('m', group_by=['e']) }} > 2")
                .checked())
        .isEqualTo(
            "({{ Dimension('year') }} > 1 AND lower({{ Dimension('a__b') }}) IN ('x') AND {{ Metric('m', group_by=['e']) }} > 2)");
  }

  @Test
  void onlyAPlainComparisonIsSureNotToFail() {
    Predicate<String> neverFails = filter -> new ClientFilter(filter).neverFails("shop"::equals);
    assertThat(
            List.of(
                "shop = 'a' OR true",
                "NOT shop IN ('a', 'b') AND id > -1",
                "shop LIKE 'a%' OR shop IS NULL",
                "day >= DATE '2025-01-01' + 3"))
        .allMatch(neverFails);
    assertThat(
            List.of(
                "shop = 1",
                "CAST(shop AS INT) > 0",
                "1 / (id - 7) > 0",
                "shop = id",
                "shop = 'a' AND id = IF(true, 1 / 0, 1)"))
        .noneMatch(neverFails);
  }
}
