package dev.cairn;

import java.util.Map;

/** The ways in which Cairn reaches a Delta table. */
public enum Reach {
  FOLDER,
  CLIENT,
  QUERIES;

  public Map<String, String> settings() {
    return Map.of(
        "cairn.by-name",
        String.valueOf(this != FOLDER),
        "cairn.compute.tuned",
        String.valueOf(this != QUERIES));
  }

  public void applyTo(Lakehouse lake) {
    settings().forEach((key, value) -> lake.always("--set", key + "=" + value));
  }
}
