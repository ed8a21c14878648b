package dev.cairn.compute.kernel;

import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The distinct texts of a column, in order. A scan groups by their numbers, which saves it from
 * copying and comparing the text of every row. NULL has no number.
 */
public record TextDictionary(List<String> texts) implements Serializable {
  /** A dictionary is sent with every task, so it has to stay small. */
  private static final int MAX_CHARACTERS = 100_000;

  /** Returns nothing if there is too much text. */
  static Optional<TextDictionary> of(Stream<@Nullable String> column) {
    List<String> texts = column.filter(Objects::nonNull).distinct().sorted().toList();
    return texts.stream().mapToLong(String::length).sum() <= MAX_CHARACTERS
        ? Optional.of(new TextDictionary(texts))
        : Optional.empty();
  }

  /** The text must be one of the column's. */
  @Nullable Integer numberOf(@Nullable String text) {
    return text == null ? null : Integer.valueOf(Collections.binarySearch(texts, text));
  }

  /** Returns the text in Spark's internal form. */
  UTF8String textOf(int number) {
    return UTF8String.fromString(texts.get(number));
  }
}
