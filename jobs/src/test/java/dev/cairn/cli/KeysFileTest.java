package dev.cairn.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeysFileTest {
  @Test
  void whatEditorsAddAroundAKeyIsNoPartOfIt() {
    assertThat(KeysFile.parse("keys.txt", "\uFEFFann@mail \r\n\r\n\u00A0007\u200B\rO'Hare\n1e5"))
        .containsExactly("ann@mail", "007", "O'Hare", "1e5");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"ann\"",
        "ann;Ann",
        "ann|Ann",
        "=\"007\"",
        "a\0n\0n",
        "\uFFFDnn",
        "1.23457E+11",
        "1\u202F234"
      })
  void aLineThatMayNotBeTheKeyIsRefusedAndNotQuoted(String line) {
    assertThatThrownBy(() -> KeysFile.parse("keys.txt", "bob\n" + line))
        .hasMessageStartingWith("keys.txt:2: ")
        .hasMessageNotContaining(line);
  }
}
