package dev.cairn.erasure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeysTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ann@example.com | To <ANN@example.com>.       | true
      ann@example.com | jo.ann@example.com          | false
      ann@example.com | ann@example.com.au          | false
      ann@example.com | annXexample.com             | false
      42              | customer c-42, late         | true
      42              | 142 4.42 42.5 12:42:01      | false
      abc             | 900150983cd24fb0d6963f7d28e17f72 | true
      """)
  void aKeyIsFoundInTextOnlyAsAWholeWord(String key, String text, boolean found) {
    assertThat(Pattern.compile(new Keys(List.of(key)).pattern()).matcher(text).find())
        .isEqualTo(found);
  }

  @Test
  void anEmptyKeyAndTooManyAreRefused() {
    assertThatThrownBy(() -> new Keys(List.of("a", " "))).hasMessageContaining("empty");
    assertThatThrownBy(
            () -> new Keys(IntStream.rangeClosed(0, Keys.LIMIT).mapToObj(String::valueOf).toList()))
        .hasMessageContaining("10,001 keys");
  }
}
