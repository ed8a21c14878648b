package dev.cairn.server.postgres;

import dev.cairn.server.engine.Failure;
import dev.cairn.server.engine.Table;
import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.SqlState;
import dev.cairn.server.sql.Statement;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Answers the messages of a client that has logged in, by the simple protocol and the extended one.
 */
final class Conversation {
  private final Wire wire;
  private final SqlSession session;

  /** After an error in the extended protocol, all is passed over until the next Sync. */
  private boolean skipping;

  private boolean ready;

  Conversation(Wire wire, SqlSession session) {
    this.wire = wire;
    this.session = session;
  }

  /** Returns whether the client has had the answers to all that it has sent. */
  boolean isReady() {
    return ready;
  }

  /** Returns false once the client has said goodbye. It throws if the connection has to end. */
  boolean answer(Message message) {
    char type = message.type();
    if ("QPBDECHSX".indexOf(type) < 0) {
      throw SqlState.PROTOCOL_VIOLATION.error(
          "The server takes no message of type %d.".formatted((int) type));
    }
    ready = false;
    if (!skipping) {
      try {
        take(message);
      } catch (Wire.Lost e) {
        throw e;
      } catch (Exception | StackOverflowError | OutOfMemoryError | LinkageError e) {
        session.fail();
        wire.error(Failure.of(e, Optional.of(session.user())), /* fatal= */ false);
        skipping = type != 'Q';
      }
    }
    if (type == 'S' || (type == 'Q' && !skipping)) {
      skipping = false;
      ready();
    }
    return type != 'X';
  }

  void ready() {
    session
        .settings()
        .takeChanges()
        .forEach((name, value) -> wire.start('S').string(name).string(value).end());
    wire.start('Z').character(session.endExchange()).end();
    wire.flush();
    ready = true;
  }

  private void take(Message message) {
    switch (message.type()) {
      case 'Q' -> query(message.string());
      case 'P' -> parse(message);
      case 'B' -> bind(message);
      case 'D' -> describe(message.character(), message.string());
      case 'E' -> execute(session.named().portal(message.string()), message.int32());
      case 'C' -> {
        session.named().close(message.character() == 'S', message.string());
        wire.start('3').end();
      }
      case 'H' -> wire.flush();
      default -> {}
    }
  }

  private void query(String text) {
    List<Statement> statements = Statement.split(text);
    if (statements.isEmpty()) {
      wire.start('I').end();
    }
    for (Statement statement : statements) {
      Portal portal = Portal.of(statement);
      portal
          .outcome(session)
          .table()
          .ifPresent(table -> columns(table.columns(), portal::isBinary));
      execute(portal, 0);
    }
  }

  private void parse(Message message) {
    String name = message.string();
    List<Statement> statements = Statement.split(message.string());
    if (statements.size() > 1) {
      throw SqlState.SYNTAX.error("A prepared statement holds one statement.");
    }
    session
        .named()
        .prepare(name, new Prepared(statements.stream().findFirst(), message.list(message::int32)));
    wire.start('1').end();
  }

  private void bind(Message message) {
    String name = message.string();
    Prepared prepared = session.named().statement(message.string());
    List<Integer> formats = message.list(message::int16);
    List<Optional<ByteBuffer>> values = message.list(message::value);
    if (values.size() != prepared.parameters()
        || (formats.size() > 1 && formats.size() != values.size())) {
      throw SqlState.PROTOCOL_VIOLATION.error(
          "The statement takes %d parameters, and is given %d in %d formats."
              .formatted(prepared.parameters(), values.size(), formats.size()));
    }
    List<Expr> parameters = new ArrayList<>();
    for (Optional<ByteBuffer> value : values) {
      int index = parameters.size();
      boolean binary = Portal.isBinary(formats, index);
      if (binary && value.isPresent() && prepared.oid(index) == 0) {
        prepared.describe(session);
      }
      parameters.add(
          value
              .map(bytes -> ParameterReader.read(bytes, prepared.oid(index), binary))
              .orElseGet(() -> ParameterReader.nullOf(prepared.oid(index))));
    }
    session
        .named()
        .open(
            name,
            new Portal(
                prepared.statement(),
                parameters,
                message.list(message::int16),
                prepared.toldColumns(),
                /* held= */ false));
    wire.start('2').end();
  }

  /** A portal is described by running it, which has to be done anyway. */
  private void describe(char kind, String name) {
    if (kind == 'S') {
      Prepared prepared = session.named().statement(name);
      List<Table.Column> columns = prepared.describe(session).columns();
      wire.start('t').int16(prepared.parameters());
      IntStream.range(0, prepared.parameters()).map(prepared::oid).forEach(wire::int32);
      wire.end();
      columns(columns, column -> false);
    } else {
      Portal portal = session.named().portal(name);
      columns(
          portal
              .statement()
              .filter(SqlSession::hasRows)
              .flatMap(unused -> portal.outcome(session).table())
              .map(Table::columns)
              .orElse(List.of()),
          portal::isBinary);
    }
  }

  private void columns(List<Table.Column> columns, IntPredicate binary) {
    if (columns.isEmpty()) {
      wire.start('n').end();
      return;
    }
    wire.start('T').int16(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      DataType type = columns.get(i).type();
      wire.string(columns.get(i).name())
          .int32(0)
          .int16(0)
          .int32(PgType.oidOf(type))
          .int16(PgType.isArray(type) ? -1 : PgType.of(type).length())
          .int32(PgType.modifierOf(type))
          .int16(binary.test(i) ? 1 : 0);
    }
    wire.end();
  }

  /** A limit of 0 stands for all rows. */
  private void execute(Portal portal, int limit) {
    if (portal.statement().isEmpty()) {
      wire.start('I').end();
      return;
    }
    Portal.Outcome outcome = portal.outcome(session);
    if (outcome.table().isEmpty()) {
      wire.start('C').string(outcome.tag()).end();
      return;
    }
    Table table = outcome.table().get();
    List<ValueWriter> writers =
        IntStream.range(0, table.columns().size())
            .mapToObj(
                i ->
                    new ValueWriter(
                        table.columns().get(i).type(), portal.isBinary(i), session.zone()))
            .toList();
    List<List<@Nullable Object>> rows = portal.fetch(table, limit > 0 ? limit : Integer.MAX_VALUE);
    rows.forEach(row -> row(row, writers));
    if (portal.hasMore(table)) {
      wire.start('s').end();
    } else {
      wire.start('C')
          .string(
              outcome.tag().equals("SELECT") || outcome.tag().equals("FETCH")
                  ? outcome.tag() + " " + rows.size()
                  : outcome.tag())
          .end();
    }
  }

  private void row(List<@Nullable Object> row, List<ValueWriter> writers) {
    // A value that fails must not leave half a message behind.
    byte[] @Nullable [] values = new byte[row.size()][];
    for (int i = 0; i < values.length; i++) {
      Object value = row.get(i);
      values[i] = value == null ? null : writers.get(i).bytes(value);
    }
    wire.start('D').int16(values.length);
    for (byte[] value : values) {
      if (value == null) {
        wire.int32(-1);
      } else {
        wire.int32(value.length).bytes(value);
      }
    }
    wire.end();
  }
}
