package dev.cairn.cli;

/** How results are printed. */
enum Format {
  TABLE,
  JSON,
  CSV
}
