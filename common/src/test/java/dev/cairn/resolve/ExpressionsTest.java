package dev.cairn.resolve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Position;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpressionsTest {
  private static ExpressionTemplates of(String sql) {
    return new ExpressionTemplates(new LocatedText(sql, Position.NOWHERE));
  }

  private static String marked(String sql) {
    Set<String> known = Set.of("date", "day", "city");
    Function<LocatedText, String> name =
        word ->
            Optional.of(word.text())
                .filter(known::contains)
                .orElseThrow(
                    () -> new UserError(ErrorCode.INVALID_DEFINITION, "Unknown " + word.text()));
    return of(sql)
        .template(name, call -> new JinjaCall(call).name().text())
        .render(hole -> "<" + hole + ">");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          date > DATE '2025-01-01' - INTERVAL 1 day          | (<date> > DATE '2025-01-01' - INTERVAL 1 day)
          day(date) = extract(day FROM CAST(city AS date))   | (day(<date>) = extract(day FROM CAST(<city> AS date)))
          `City` = 'city {{ x }}' /* city */                 | (<city> = 'city {{ x }}' /* city */)
          city IN (SELECT city FROM big)                     | (<city> IN (SELECT city FROM big))
          {{ Dimension('b__c', entity_path=['a']) }} IS NULL | (<a__b__c> IS NULL)
          {{TimeDimension('t', date_part_name='DOW')}} = 1   | (<t__extract_dow> = 1)
          {{ Dimension('a__t').grain('week') }} = date       | (<a__t__week> = <date>)
          """)
  void onlyNamesBecomeHoles(String sql, String expected) {
    assertThat(marked(sql)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          citty = 1                | Unknown citty
          city = 1) OR (TRUE       | parentheses do not match
          city = 'x                | quote is not closed
          {{ Dimenson('a__b') }}   | Did you mean 'Dimension'?
          """)
  void brokenSqlIsRefused(String sql, String message) {
    assertThatThrownBy(() -> marked(sql)).hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a / b * c           | a / nullif(CAST(b AS DOUBLE), 0) * c
          a / 100             | a / 100
          a % -(b / abs(c))   | a % nullif(-(b / nullif(CAST(abs(c) AS DOUBLE), 0)), 0)
          a / sum(a) OVER ()  | a / nullif(CAST(sum(a) OVER () AS DOUBLE), 0)
          """)
  void divisorsAreGuarded(String sql, String expected) {
    assertThat(of(sql).withSafeDivision().text()).isEqualTo(expected);
  }
}
