package dev.cairn.cli;

import java.util.Locale;

/** How results are printed. */
enum OutputFormat {
  TABLE,
  JSON,
  CSV,
  MARKDOWN;

  /** Shells complete an option with this text. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
