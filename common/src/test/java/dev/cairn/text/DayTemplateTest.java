package dev.cairn.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DayTemplateTest {
  private static final LocalDate FIRST = LocalDate.of(2025, 3, 1);
  private static final LocalDate LAST = LocalDate.of(2025, 3, 9);
  private static final List<String> PIECES =
      List.of(
          "{{ ds }}",
          "{{end_date_nodash}}",
          "{{- end_datetime -}}",
          "{{ var('x') }}",
          "{{",
          "}}",
          "{",
          "ds",
          "'",
          "\"",
          "`",
          "\\",
          "r'",
          "/*",
          "*/",
          "--",
          "\n",
          "\r",
          " ",
          ";",
          "DATE ",
          "%s",
          "%",
          "$1",
          ".",
          "1",
          "e",
          "é",
          "😀",
          "\u00a0");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          {{ start_date }}, {{ END_DATE }} | DATE '2025-03-01', DATE '2025-03-09'
          date {{ ds }}, '{{ds}}', {{ ds_nodash }} | date '2025-03-01', '2025-03-01', 20250301
          '{{- end_date -}}' | '2025-03-09'
          '{{ start_datetime }}', '{{ end_datetime }}' | '2025-03-01T00:00:00', '2025-03-09T23:59:59.999999'
          {{ start_timestamp }} | CAST('2025-03-01T00:00:00' AS TIMESTAMP)
          TIMESTAMP {{ end_datetime_with_tz }} | TIMESTAMP '2025-03-09T23:59:59.999999'
          /* {{ ds }} */ 1; | /* {{ ds }} */ 1
          """)
  void aTemplateTakesTheFormThatItsPlaceCallsFor(String sql, String rendered) {
    assertThat(DayTemplate.parse(sql, (offset, message) -> fail(message)).render(FIRST, LAST))
        .isEqualTo(rendered);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '~',
      textBlock =
          """
          FROM t_{{ ds_nodash }} ; 7 {{ ds_nodash }} is part of a name
          x = '{{ ds | add_days(1) }}' ; 5 Unknown template {{ ds | add_days(1) }}
          """)
  void aMistakeHasItsPlace(String sql, String mistake) {
    List<String> found = new ArrayList<>();
    DayTemplate.parse(sql, (offset, message) -> found.add(offset + " " + message));
    assertThat(found).singleElement().asString().startsWith(mistake);
  }

  /** {@code -Dseed=N} tries other texts. */
  @Test
  void anyTextGivesATemplateOrAMistakeWithinIt() {
    Random random = new Random(Long.getLong("seed", 1));
    for (int round = 0; round < 20_000; round++) {
      String text =
          random
              .ints(random.nextInt(12), 0, PIECES.size())
              .mapToObj(PIECES::get)
              .collect(Collectors.joining());
      DayTemplate template =
          DayTemplate.parse(
              text,
              (offset, message) -> assertThat(text.startsWith("{{", offset)).as(text).isTrue());
      String around =
          template.pieces().stream()
              .map(Pattern::quote)
              .collect(Collectors.joining("\\{\\{[^{}]*}}"));
      assertThat(DayTemplate.withoutSemicolon(text)).matches(around);
      assertThat(template.render(FIRST, LAST).contains("2025"))
          .as(text)
          .isEqualTo(template.dated());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"{{ a", "{{  ", "{{ ds }},", "'{{ ds }}", "/*{{ ds }}"})
  void aLongRunOfOnePieceIsReadWhole(String piece) {
    String text = "SELECT " + piece.repeat(50_000) + " x";
    assertThat(DayTemplate.parse(text, (offset, message) -> {}).sample()).endsWith(" x");
  }
}
