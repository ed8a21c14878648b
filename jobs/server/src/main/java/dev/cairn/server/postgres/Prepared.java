package dev.cairn.server.postgres;

import dev.cairn.server.engine.Engine;
import dev.cairn.server.engine.Table;
import dev.cairn.server.sql.Statement;
import java.util.List;
import java.util.Optional;

/** A statement that a client has given a name. It is absent if the text was empty. */
final class Prepared {
  private final Optional<Statement> statement;
  private final List<Integer> declared;
  private Optional<Engine.Description> description = Optional.empty();

  /** A type of 0 is left to the server. */
  Prepared(Optional<Statement> statement, List<Integer> declared) {
    this.statement = statement;
    this.declared = declared;
  }

  Optional<Statement> statement() {
    return statement;
  }

  int parameters() {
    return Math.max(declared.size(), statement.map(Statement::parameters).orElse(0));
  }

  /** Returns the columns that the client has been told of, if it has asked. */
  Optional<List<Table.Column>> toldColumns() {
    return description.map(Engine.Description::columns);
  }

  Engine.Description describe(SqlSession session) {
    if (description.isEmpty()) {
      description =
          Optional.of(
              statement
                  .map(
                      own ->
                          session.describe(own, declared.stream().map(PgType::declared).toList()))
                  .orElse(new Engine.Description(List.of(), List.of())));
    }
    return description.get();
  }

  /**
   * Returns a parameter's type: the declared one, or else the one that the client has been told, or
   * 0.
   */
  int oid(int parameter) {
    if (parameter < declared.size() && PgType.withOid(declared.get(parameter)).isPresent()) {
      return declared.get(parameter);
    }
    return description
        .map(Engine.Description::parameters)
        .map(
            types ->
                parameter < types.size() ? PgType.oidOf(types.get(parameter)) : PgType.TEXT.oid())
        .orElse(0);
  }
}
