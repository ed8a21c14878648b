package dev.cairn.answer;

import dev.cairn.model.TableName;

/** Whether one table serves an answer, and why. */
public record TableChoice(TableName table, boolean chosen, String why) {

  @Override
  public String toString() {
    return "%s: %s, %s".formatted(table, chosen ? "used" : "not used", why);
  }
}
