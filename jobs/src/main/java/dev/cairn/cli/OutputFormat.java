package dev.cairn.cli;

/** How results are printed. */
enum OutputFormat {
  TABLE,
  JSON,
  CSV,
  MARKDOWN
}
