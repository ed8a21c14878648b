package dev.cairn.server.http;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.server.Monitor;
import dev.cairn.server.ServeSettings;
import dev.cairn.server.auth.Users;
import dev.cairn.server.engine.Engine;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.LoggerFactory;

/** Listens for HTTP. A client that is slow to send or to receive holds no thread. */
public final class HttpServer implements AutoCloseable {
  private static final int MOST_THREADS = 200;
  private static final Duration IDLE = Duration.ofSeconds(30);

  private final Server server;
  private final ServerConnector connector;
  private final Refresher refresher;

  public HttpServer(
      InetSocketAddress address,
      Optional<SSLContext> tls,
      Users users,
      Engine engine,
      Monitor monitor,
      ServeSettings settings) {
    QueuedThreadPool threads = new QueuedThreadPool(MOST_THREADS, 2);
    threads.setName("cairn-http");
    threads.setDaemon(true);
    server = new Server(threads);
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    // Whether the certificate suits the name is for the client to judge.
    http.addCustomizer(new SecureRequestCustomizer(/* sniHostCheck= */ false));
    connector =
        new ServerConnector(
            server, tls.map(HttpServer::encryption).orElse(null), new HttpConnectionFactory(http));
    connector.setHost(address.getAddress().getHostAddress());
    connector.setPort(address.getPort());
    connector.setIdleTimeout(IDLE.toMillis());
    server.addConnector(connector);
    refresher = new Refresher(engine, monitor);
    server.setHandler(
        new GracefulHandler(
            new Gate(
                address.getAddress().isLoopbackAddress()
                    ? Optional.of(settings.hosts())
                    : Optional.empty(),
                users,
                new Api(engine, refresher, monitor),
                monitor)));
    server.setStopTimeout(settings.timeout().toMillis());
    try {
      server.start();
    } catch (Exception e) {
      close();
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "Cannot listen on port %d of %s: %s. Choose another --port."
              .formatted(
                  address.getPort(),
                  address.getHostString(),
                  ExceptionUtils.getRootCause(e).getMessage()),
          e);
    }
  }

  private static SslContextFactory.Server encryption(SSLContext context) {
    SslContextFactory.Server factory = new SslContextFactory.Server();
    factory.setSslContext(context);
    return factory;
  }

  public int port() {
    return connector.getLocalPort();
  }

  /**
   * Finishes the requests that are in flight. A run that one has started stops at a whole commit.
   */
  @Override
  public void close() {
    try {
      server.stop();
    } catch (Exception e) {
      LoggerFactory.getLogger(HttpServer.class).warn("Some requests did not end in time", e);
    }
    refresher.close();
  }
}
