package dev.cairn.store;

import dev.cairn.catalog.SystemTable;
import dev.cairn.catalog.Warehouse;
import dev.cairn.config.Settings;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A schema that takes every write of a command, in the place of those that the definitions name.
 */
public record Sandbox(List<String> schema) {

  public static Optional<Sandbox> of(Settings settings) {
    return settings.sandbox().map(Sandbox::new);
  }

  /** Returns whether a table is in this schema. */
  public boolean has(TableName table) {
    return table.sameAs(named(table.table()));
  }

  /**
   * Returns a main table's name here. {@code all} are those of the project, of which two may have
   * one name.
   */
  public TableName nameOf(TableName table, Collection<TableName> all) {
    boolean collides =
        all.stream()
            .anyMatch(
                other -> other.table().equalsIgnoreCase(table.table()) && !other.sameAs(table));
    return named(collides && !has(table) ? String.join("_", table.parts()) : table.table());
  }

  /**
   * Refuses a schema that is, or may become, anything but this sandbox. {@code used} are tables
   * that definitions name.
   */
  public void requireOwn(Warehouse warehouse, Stream<TableName> used) {
    Optional<String> conflict =
        used.filter(this::has)
            .findFirst()
            .map("the definitions name %s"::formatted)
            .or(
                () ->
                    has(new TableName(List.of("t")).orIn(warehouse.settings().schema()))
                        ? Optional.of("it is cairn.schema")
                        : Optional.empty())
            .or(
                () ->
                    warehouse.catalog().siblings(named("t")).stream()
                        .filter(table -> isForeign(warehouse, table))
                        .findFirst()
                        .map("it holds %s, which this sandbox did not make"::formatted));
    if (conflict.isPresent()) {
      throw new UserError(
          ErrorCode.NOT_OWNER,
          "The schema %s cannot be a sandbox, since %s. Nothing was changed. Give --sandbox a schema of its own."
              .formatted(String.join(".", schema), conflict.get()));
    }
  }

  private static boolean isForeign(Warehouse warehouse, TableName table) {
    if (table.table().equals(Store.STATE_FOLDER)
        || table.table().startsWith(WriteAccessCheck.TRIAL)) {
      return false;
    }
    return warehouse
        .catalog()
        .find(table)
        .map(
            entry ->
                entry
                    .table()
                    .map(found -> found.metadata().properties())
                    .orElseGet(() -> CatalogView.propertiesOf(warehouse, table)))
        .filter(
            properties ->
                !warehouse
                    .settings()
                    .environment()
                    .equals(properties.get(SystemTable.ENVIRONMENT_KEY)))
        .isPresent();
  }

  private TableName named(String table) {
    return new TableName(List.of(table)).orIn(schema);
  }
}
