package dev.cairn.server.postgres;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.Threads;
import dev.cairn.server.Monitor;
import dev.cairn.server.ServeSettings;
import dev.cairn.server.auth.Users;
import dev.cairn.server.sql.SqlState;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLContext;
import org.apache.commons.io.IOUtils;

/** Listens for clients, and gives each a thread. */
public final class PostgresServer implements AutoCloseable {
  /** A client that has not logged in by then is cut off. */
  private static final Duration LOGIN_TIME = Duration.ofSeconds(30);

  private static final int BACKLOG = 128;

  private final ServerSocket listener;
  private final Optional<SSLContext> tls;
  private final Users users;
  private final Database database;
  private final Monitor monitor;
  private final ServeSettings settings;
  private final Deque<Connection> loggingIn = new ArrayDeque<>();
  private final Set<Connection> loggedIn = new HashSet<>();
  private boolean stopping;

  public PostgresServer(
      InetSocketAddress address,
      Optional<SSLContext> tls,
      Users users,
      Database database,
      Monitor monitor,
      ServeSettings settings) {
    this.tls = tls;
    this.users = users;
    this.database = database;
    this.monitor = monitor;
    this.settings = settings;
    try {
      listener = new ServerSocket(address.getPort(), BACKLOG, address.getAddress());
    } catch (IOException e) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "Cannot listen on port %d of %s: %s. Choose another --pg-port."
              .formatted(address.getPort(), address.getHostString(), e.getMessage()),
          e);
    }
    monitor.gauge(
        "cairn_postgres_connections", "Connections that are logged in.", this::connections);
    Threads.start("cairn-postgres", this::accept);
  }

  public int port() {
    return listener.getLocalPort();
  }

  private synchronized int connections() {
    return loggedIn.size();
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        Connection connection = new Connection(listener.accept(), this, database);
        arrive(connection);
        Threads.start("cairn-connection", () -> connection.run(new Login(tls, users, monitor)));
        CompletableFuture.delayedExecutor(LOGIN_TIME.toSeconds(), TimeUnit.SECONDS)
            .execute(() -> cutOffIfLoggingIn(connection));
      } catch (IOException e) {
        // The listener is closed, or the process has no file left for a while.
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      }
    }
  }

  /** Clients that say nothing must not keep the others out, so the oldest gives way. */
  private synchronized void arrive(Connection connection) {
    loggingIn.add(connection);
    if (loggingIn.size() > Math.max(BACKLOG, settings.maxConnections())) {
      loggingIn.remove().cutOff();
    }
  }

  private synchronized void cutOffIfLoggingIn(Connection connection) {
    if (loggingIn.remove(connection)) {
      connection.cutOff();
    }
  }

  synchronized void admit(Connection connection) {
    if (stopping) {
      throw SqlState.SHUTTING_DOWN.error("The server is stopping.");
    }
    if (loggedIn.size() >= settings.maxConnections()) {
      throw SqlState.TOO_MANY_CONNECTIONS.error(
          "The server has its %d connections already.".formatted(settings.maxConnections()));
    }
    loggingIn.remove(connection);
    loggedIn.add(connection);
  }

  synchronized void leave(Connection connection) {
    loggingIn.remove(connection);
    loggedIn.remove(connection);
    notifyAll();
  }

  synchronized void cancel(long key) {
    loggedIn.forEach(connection -> connection.cancelIf(key));
  }

  /** Takes no further client, and ends each connection once its answer is sent. */
  public synchronized void stopAccepting() {
    stopping = true;
    IOUtils.closeQuietly(listener);
    loggingIn.forEach(Connection::cutOff);
    loggedIn.forEach(Connection::endWhenIdle);
  }

  /** Waits for what is in flight, as long as a request may take. */
  @Override
  public synchronized void close() {
    stopAccepting();
    long end = System.nanoTime() + settings.timeout().toNanos();
    try {
      while (!loggedIn.isEmpty() && end - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    loggedIn.forEach(Connection::cutOff);
  }
}
