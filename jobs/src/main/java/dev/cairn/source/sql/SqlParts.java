package dev.cairn.source.sql;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import java.util.List;
import java.util.Set;

/**
 * What a parser found in a query. Places run from {@code start} up to {@code end}, in code points.
 *
 * @param columns the columns that are named with two or more qualifiers
 * @param calls the names of the functions, in lower case
 * @param tableCalls the same for those that stand in the place of a table
 * @param aliased the values that are given a name, unless the query can also take them by their
 *     place
 */
record SqlParts(
    List<ParsedSql.Mention> tables,
    List<Named> columns,
    Set<String> calls,
    Set<String> tableCalls,
    List<Named> aliased) {
  record Named(List<String> name, int start, int end) {}

  /** The refusal is the cause of what this throws, so that the caller can say where the SQL is. */
  static TableName tableNamed(List<String> parts) {
    try {
      return new TableName(parts);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          new UserError(
              ErrorCode.INVALID_SQL,
              "%s has more than three parts. Name a table as catalog.schema.table, and a branch or a tag with VERSION AS OF 'name'."
                  .formatted(String.join(".", parts)),
              e));
    }
  }
}
