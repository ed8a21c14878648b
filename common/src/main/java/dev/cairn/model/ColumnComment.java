package dev.cairn.model;

import java.util.Optional;

/** What a stored column says about itself to other tools. */
public record ColumnComment(Optional<String> description, boolean additive) {
  private static final String WARNING =
      "Do not sum this column: its values do not add up across rows.";

  /**
   * Returns the comment that the column should have. One that someone else wrote gives way only to
   * a description.
   */
  public String replacing(String present) {
    String text = description.map(String::strip).orElse(present.replace(WARNING, "").strip());
    if (additive) {
      return description.isEmpty() && !present.contains(WARNING) ? present : text;
    }
    return text.isEmpty() ? WARNING : text + "\n" + WARNING;
  }
}
