package dev.cairn.definitions;

import java.util.List;
import java.util.Optional;

/** Reads the keys that only describe something. One that cannot be read is no mistake. */
final class Notes {
  private Notes() {}

  /** Returns the text of the first of these keys that has one. */
  static Optional<String> text(YamlValue item, String... keys) {
    return item.quiet().get(keys).text();
  }

  /** Transform has a key for them, and dbt projects keep them under {@code meta}. */
  static List<String> owners(YamlValue item) {
    YamlValue quiet = item.quiet();
    return quiet
        .get("owners")
        .or(quiet.get("config").get("meta").get("owners", "owner"))
        .or(quiet.get("meta").get("owners", "owner"))
        .each(YamlValue::text);
  }
}
