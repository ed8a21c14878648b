package dev.cairn.store;

import dev.cairn.catalog.SystemTable;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import java.util.Map;
import java.util.Optional;

/** Who a table belongs to. Its properties say so. */
public record Owner(String materialization, String environment) {

  private static final String NAME_KEY = "cairn.materialization";

  static Optional<Owner> of(TableName table, Map<String, String> properties) {
    String format = properties.get(SystemTable.FORMAT_KEY);
    if (format != null && !format.equals(String.valueOf(SystemTable.FORMAT))) {
      throw new UserError(
          ErrorCode.NEWER_FORMAT,
          "%s has format version %s, and this Cairn knows only %d. Upgrade Cairn."
              .formatted(table, format, SystemTable.FORMAT));
    }
    return Optional.ofNullable(properties.get(NAME_KEY))
        .filter(name -> format != null)
        .map(name -> new Owner(name, properties.getOrDefault(SystemTable.ENVIRONMENT_KEY, "")));
  }

  /** Returns the refusal to change a table of another environment. */
  UserError refusal(TableName table, String other) {
    return new UserError(
        ErrorCode.NOT_OWNER,
        ("%s belongs to the environment '%s', and this run is '%s', so it is left alone. Use a schema of your"
                + " own with --set cairn.schema=NAME or, if this really is %2$s, --set cairn.environment=%2$s.")
            .formatted(table, other, environment));
  }

  Map<String, String> properties() {
    return Map.of(
        SystemTable.FORMAT_KEY,
        String.valueOf(SystemTable.FORMAT),
        NAME_KEY,
        materialization,
        SystemTable.ENVIRONMENT_KEY,
        environment);
  }
}
