package dev.cairn.server.postgres;

import static java.util.stream.Collectors.joining;

import dev.cairn.server.auth.User;
import dev.cairn.server.engine.Engine;
import dev.cairn.server.engine.Table;
import dev.cairn.server.live.Request;
import dev.cairn.server.postgres.Portal.Outcome;
import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.SqlState;
import dev.cairn.server.sql.Statement;
import dev.cairn.server.sql.Token;
import dev.cairn.server.sql.Tokens;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Runs the statements of one connection. A transaction changes nothing here, since each statement
 * sees the latest commits and none can write.
 */
final class SqlSession {
  private static final Set<String> QUERIES = Set.of("select", "with", "values", "(");
  private static final Set<String> WRITES =
      Set.of(
          "insert",
          "update",
          "delete",
          "merge",
          "create",
          "drop",
          "alter",
          "truncate",
          "grant",
          "revoke",
          "comment",
          "copy",
          "vacuum",
          "call",
          "do");

  private final User user;
  private final Database database;
  private final SessionSettings settings;
  private final NamedObjects named = new NamedObjects();
  private volatile @Nullable Request running;

  /** As the protocol has it: idle, in a transaction, or in one that has failed. */
  private char status = 'I';

  SqlSession(User user, Map<String, String> startup, Database database) {
    this.user = user;
    this.database = database;
    this.settings = new SessionSettings(database.zone(), startup);
  }

  User user() {
    return user;
  }

  ZoneId zone() {
    return database.zone();
  }

  SessionSettings settings() {
    return settings;
  }

  NamedObjects named() {
    return named;
  }

  void cancel() {
    Optional.ofNullable(running).ifPresent(Request::cancel);
  }

  void fail() {
    status = status == 'I' ? 'I' : 'E';
  }

  /** Ends the transaction that messages outside any other make, and returns the status. */
  char endExchange() {
    if (status == 'I') {
      named.endTransaction();
    }
    return status;
  }

  static boolean hasRows(Statement statement) {
    return isQuery(statement)
        || Stream.of("show", "explain", "fetch").anyMatch(statement.token(0)::is);
  }

  private static boolean isQuery(Statement statement) {
    return QUERIES.stream().anyMatch(statement.token(0)::is);
  }

  Engine.Description describe(Statement statement, List<Optional<DataType>> given) {
    Tokens tokens = new Tokens(statement);
    if (isQuery(statement)) {
      return asRequest(request -> database.describe(statement, given, request));
    }
    if (tokens.accept("explain")) {
      return new Engine.Description(
          describe(tokens.rest(), given).parameters(),
          Table.ofLines(Database.EXPLAIN_COLUMN, List.of()).columns());
    }
    Token last = statement.token(statement.tokens().size() - 1);
    Optional<Table> table =
        tokens.accept("show")
            ? show(tokens).table()
            : tokens.accept("fetch")
                ? named.portal(last.text()).outcome(this).table()
                : Optional.empty();
    return new Engine.Description(List.of(), table.map(Table::columns).orElse(List.of()));
  }

  Outcome run(Statement statement, List<Expr> parameters) {
    Tokens tokens = new Tokens(statement);
    String command = tokens.peek().kind() == Token.Kind.WORD ? tokens.next().text() : "";
    if (status == 'E' && !Set.of("rollback", "abort", "commit", "end").contains(command)) {
      throw SqlState.FAILED_TRANSACTION.error("The transaction has failed. End it with ROLLBACK.");
    }
    if (isQuery(statement)) {
      return new Outcome(
          "SELECT",
          Optional.of(asRequest(request -> database.query(statement, parameters, request))));
    }
    return switch (command) {
      case "explain" ->
          new Outcome(
              "EXPLAIN",
              Optional.of(
                  asRequest(request -> database.explain(tokens.rest(), parameters, request))));
      case "begin", "start" -> {
        requireReadCommitted(statement);
        status = 'T';
        yield Outcome.done("BEGIN");
      }
      case "commit", "end", "rollback", "abort" -> endTransaction(command, statement);
      case "savepoint", "release", "unlisten" -> Outcome.done(command.toUpperCase(Locale.ROOT));
      case "set" -> set(statement, tokens);
      case "reset" -> {
        settings.reset(settingName(tokens));
        yield Outcome.done("RESET");
      }
      case "show" -> show(tokens);
      case "declare" -> declare(tokens, parameters);
      case "fetch", "move" -> fetch(command, tokens);
      case "close", "deallocate", "discard" -> close(command, tokens);
      default ->
          throw WRITES.contains(command)
              ? SqlState.READ_ONLY.error(
                  "The server only answers queries, and takes no %s."
                      .formatted(command.toUpperCase(Locale.ROOT)))
              : new Tokens(statement).unexpected("SELECT");
    };
  }

  private <T> T asRequest(Function<Request, T> work) {
    Request request = database.request(user, settings.timeout());
    running = request;
    try {
      return work.apply(request);
    } finally {
      running = null;
    }
  }

  private static void requireReadCommitted(Statement statement) {
    if (statement.tokens().stream()
        .anyMatch(token -> token.is("serializable") || token.is("repeatable"))) {
      throw SqlState.NOT_SUPPORTED.error(
          "Each statement sees the latest commits, so the isolation level is READ COMMITTED.");
    }
  }

  private Outcome endTransaction(String command, Statement statement) {
    boolean commits = status != 'E' && (command.equals("commit") || command.equals("end"));
    boolean toSavepoint = statement.tokens().stream().anyMatch(token -> token.is("to"));
    status = toSavepoint && status != 'I' ? 'T' : 'I';
    if (!toSavepoint) {
      named.endTransaction();
    }
    return Outcome.done(commits ? "COMMIT" : "ROLLBACK");
  }

  private Outcome set(Statement statement, Tokens tokens) {
    if (tokens.accept("transaction") || tokens.accept("session", "characteristics")) {
      requireReadCommitted(statement);
      return Outcome.done("SET");
    }
    if (!tokens.accept("local")) {
      tokens.accept("session");
    }
    String name = settingName(tokens);
    if (name.equals("role") || name.equals("authorization")) {
      throw SqlState.NOT_ALLOWED.error("A connection stays with the user who logged in.");
    }
    if (!tokens.accept("=")) {
      tokens.accept("to");
    }
    if (tokens.accept("default")) {
      settings.reset(name);
    } else {
      settings.set(
          name,
          tokens.rest().tokens().stream()
              .map(token -> token.is(",") ? ", " : token.text())
              .collect(joining()));
    }
    return Outcome.done("SET");
  }

  private Outcome show(Tokens tokens) {
    String name = settingName(tokens);
    return new Outcome("SHOW", Optional.of(Table.ofLines(name, List.of(settings.get(name)))));
  }

  private static String settingName(Tokens tokens) {
    if (tokens.accept("time", "zone")) {
      return "timezone";
    }
    if (tokens.accept("transaction", "isolation", "level")) {
      return "transaction_isolation";
    }
    String name = tokens.name();
    return tokens.accept(".") ? name + "." + tokens.name() : name;
  }

  private Outcome declare(Tokens tokens, List<Expr> parameters) {
    String name = tokens.name();
    tokens.accept("insensitive");
    tokens.accept("no");
    tokens.accept("scroll");
    tokens.expect("cursor");
    boolean held = !tokens.accept("without", "hold") && tokens.accept("with", "hold");
    tokens.expect("for");
    if (!isQuery(tokens.rest())) {
      throw tokens.unexpected("SELECT");
    }
    Portal cursor =
        new Portal(Optional.of(tokens.rest()), parameters, List.of(), Optional.empty(), held);
    cursor.outcome(this);
    named.open(name, cursor);
    return Outcome.done("DECLARE CURSOR");
  }

  private Outcome fetch(String command, Tokens tokens) {
    if (Stream.of("backward", "prior", "absolute", "relative", "first", "last", "-")
        .anyMatch(tokens.peek()::is)) {
      throw SqlState.NOT_SUPPORTED.error("A cursor only goes forward.");
    }
    if (!tokens.accept("next")) {
      tokens.accept("forward");
    }
    int count =
        tokens.accept("all")
            ? Integer.MAX_VALUE
            : tokens.peek().kind() == Token.Kind.NUMBER
                ? (int) Double.parseDouble(tokens.next().text())
                : 1;
    if (!tokens.accept("from")) {
      tokens.accept("in");
    }
    Portal cursor = named.portal(tokens.name());
    Table table =
        cursor
            .statement()
            .filter(SqlSession::isQuery)
            .flatMap(unused -> cursor.outcome(this).table())
            .orElseThrow(() -> SqlState.UNKNOWN_CURSOR.error("That is no cursor over a query."));
    List<List<@Nullable Object>> rows = cursor.fetch(table, count);
    return command.equals("move")
        ? Outcome.done("MOVE " + rows.size())
        : new Outcome("FETCH", Optional.of(Table.of(table.columns(), rows)));
  }

  private Outcome close(String command, Tokens tokens) {
    tokens.accept("prepare");
    boolean all = tokens.accept("all");
    if (command.equals("discard")) {
      if (all) {
        named.closeAll(/* ofStatements= */ true);
        named.closeAll(/* ofStatements= */ false);
        settings.reset("all");
      }
      return Outcome.done(all ? "DISCARD ALL" : "DISCARD");
    }
    boolean statements = command.equals("deallocate");
    if (all) {
      named.closeAll(statements);
    } else {
      named.close(statements, tokens.name());
    }
    return Outcome.done((statements ? "DEALLOCATE" : "CLOSE CURSOR") + (all ? " ALL" : ""));
  }
}
