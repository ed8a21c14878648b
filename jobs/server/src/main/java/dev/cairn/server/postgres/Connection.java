package dev.cairn.server.postgres;

import dev.cairn.error.UserError;
import dev.cairn.server.ServeSettings;
import dev.cairn.server.engine.Failure;
import dev.cairn.server.sql.SqlState;
import java.io.IOException;
import java.net.Socket;
import java.security.SecureRandom;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One client's socket, from its first byte to its last. */
final class Connection {
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Socket socket;
  private final PostgresServer server;
  private final Database database;

  /** What a client has to know to cancel this connection's query. */
  private final long key = RANDOM.nextLong() >>> 1;

  private volatile @Nullable SqlSession session;
  private boolean idle;
  private boolean ending;

  Connection(Socket socket, PostgresServer server, Database database) {
    this.socket = socket;
    this.server = server;
    this.database = database;
  }

  void run(Login login) {
    try (socket) {
      socket.setTcpNoDelay(true);
      socket.setKeepAlive(true);
      Optional<Login.Client> client = login.run(socket, server::cancel);
      if (client.isPresent()) {
        serve(client.get());
      }
    } catch (IOException | Wire.Lost e) {
      // There is nobody left to tell.
      LoggerFactory.getLogger(Connection.class).debug("A client has gone", e);
    } finally {
      server.leave(this);
    }
  }

  private void serve(Login.Client client) {
    Wire wire = client.wire();
    try {
      SqlSession own = new SqlSession(client.user(), client.parameters(), database);
      server.admit(this);
      session = own;
      wire.start('R').int32(0).end();
      wire.start('K').int32((int) (key >>> 32)).int32((int) key).end();
      Conversation conversation = new Conversation(wire, own);
      conversation.ready();
      while (conversation.answer(next(wire, conversation.isReady()))) {}
    } catch (UserError e) {
      wire.error(Failure.of(e, Optional.of(client.user())), /* fatal= */ true);
    }
  }

  private Message next(Wire wire, boolean ready) {
    boolean ends = setIdle(ready);
    try {
      if (!(ends && ready)) {
        return wire.read(ServeSettings.MAX_REQUEST_BYTES);
      }
    } catch (Wire.Lost e) {
      if (!setIdle(false)) {
        throw e;
      }
    } finally {
      setIdle(false);
    }
    throw SqlState.SHUTTING_DOWN.error("The server is stopping.");
  }

  /** Returns whether the connection is to end. */
  private synchronized boolean setIdle(boolean now) {
    idle = now;
    return ending;
  }

  synchronized void endWhenIdle() {
    ending = true;
    try {
      if (idle) {
        socket.shutdownInput();
      }
    } catch (IOException e) {
      cutOff();
    }
  }

  void cancelIf(long given) {
    if (given == key) {
      Optional.ofNullable(session).ifPresent(SqlSession::cancel);
    }
  }

  void cutOff() {
    cancelIf(key);
    IOUtils.closeQuietly(socket);
  }
}
