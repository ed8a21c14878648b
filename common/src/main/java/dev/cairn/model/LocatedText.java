package dev.cairn.model;

import java.util.List;
import java.util.stream.Stream;

/** A name or a piece of SQL as the user wrote it, and where. */
public record LocatedText(String text, Position position) {
  /** Returns texts that were typed outside any file, without those that are blank. */
  public static List<LocatedText> of(List<String> texts) {
    return texts.stream()
        .filter(text -> !text.isBlank())
        .map(text -> new LocatedText(text.strip(), Position.NOWHERE))
        .toList();
  }

  /** Does the same for lists of names, which it splits at their commas. */
  public static List<LocatedText> ofNames(List<String> lists) {
    return of(
        lists.stream()
            .flatMap(list -> list.contains("(") ? Stream.of(list) : Stream.of(list.split(",", -1)))
            .toList());
  }
}
