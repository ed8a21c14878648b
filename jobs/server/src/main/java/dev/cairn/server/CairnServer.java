package dev.cairn.server;

import dev.cairn.api.Cairn;
import dev.cairn.cli.ServerModule;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.Session;
import dev.cairn.server.auth.User;
import dev.cairn.server.auth.Users;
import dev.cairn.server.engine.ClientFilter;
import dev.cairn.server.engine.Engine;
import dev.cairn.server.engine.Table;
import dev.cairn.server.http.HttpServer;
import dev.cairn.server.live.DefinitionWatcher;
import dev.cairn.server.live.Request;
import dev.cairn.server.mcp.McpTools;
import dev.cairn.server.postgres.PostgresServer;
import dev.cairn.server.sql.Statement;
import dev.cairn.source.sql.Repeatability;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;

/** Puts the server together for the command line. */
public final class CairnServer implements ServerModule {
  @Override
  public Running serve(Cairn cairn, Address address, PrintWriter log) {
    ServeSettings settings = ServeSettings.of(cairn.platform().settings());
    Users users = users(cairn);
    InetAddress host = host(address);
    Optional<SSLContext> tls = settings.tls();
    if (tls.isEmpty() && !host.isLoopbackAddress()) {
      throw new UserError(
          ErrorCode.INVALID_SETTING,
          "On %s, passwords and answers would cross the network in the clear. Set cairn.serve.tls.certificate and cairn.serve.tls.key."
              .formatted(address.host()));
    }
    Deque<Runnable> closers = new ArrayDeque<>();
    try {
      Monitor monitor = new Monitor(log);
      closers.push(monitor::close);
      Engine engine = engine(cairn, settings, monitor);
      closers.push(engine::close);
      users.all().forEach(user -> requireAnyMetric(engine, user));
      MetricDatabase database = new MetricDatabase(engine, monitor, settings.maxRows());
      closers.push(database::close);
      PostgresServer postgres =
          new PostgresServer(
              new InetSocketAddress(host, address.postgresPort()),
              tls,
              users,
              database,
              monitor,
              settings);
      closers.push(postgres::close);
      HttpServer http =
          new HttpServer(
              new InetSocketAddress(host, address.httpPort()),
              tls,
              users,
              engine,
              monitor,
              settings);
      closers.push(http::close);
      closers.push(postgres::stopAccepting);
      users
          .madeUpPassword()
          .ifPresent(
              password ->
                  log.println(
                      "No users are configured. Log in as %s, with the password %s"
                          .formatted(User.LOCAL.name(), password)));
      String name = address.host().contains(":") ? "[" + address.host() + "]" : address.host();
      return new Started(
          (tls.isPresent() ? "https://" : "http://") + name + ":" + http.port(),
          postgres.port(),
          engine,
          closers);
    } catch (RuntimeException e) {
      closers.forEach(Runnable::run);
      throw e;
    }
  }

  private record Started(String url, int postgresPort, Engine engine, Deque<Runnable> closers)
      implements Running {
    @Override
    public Cairn cairn() {
      return engine.project().cairn();
    }

    @Override
    public void close() {
      closers.forEach(Runnable::run);
    }
  }

  @Override
  public void mcp(
      Cairn cairn, Optional<String> name, InputStream in, OutputStream out, PrintWriter log) {
    User user =
        name.map(
                wanted ->
                    users(cairn)
                        .find(wanted)
                        .orElseThrow(
                            () ->
                                new UserError(
                                    ErrorCode.INVALID_ARGUMENT,
                                    "cairn.serve.users has no user '%s'.".formatted(wanted))))
            .orElse(User.LOCAL);
    try (Monitor monitor = new Monitor(log);
        Engine engine = engine(cairn, ServeSettings.of(cairn.platform().settings()), monitor)) {
      requireAnyMetric(engine, user);
      new McpTools(engine, user, monitor).serve(in, out);
    }
  }

  @Override
  public Rows sql(Cairn cairn, String text, boolean explain) {
    try (Engine engine =
        new Engine(
            new DefinitionWatcher(cairn, line -> {}),
            ServeSettings.of(cairn.platform().settings()).forOneCommand())) {
      Statement statement = Statement.of(text);
      Request request = engine.request(User.LOCAL);
      Table table =
          explain
              ? Table.ofLines("plan", engine.explain(statement, List.of(), request).lines())
              : engine.sql(statement, List.of(), request);
      return new Rows(table.plain(engine.project().zone()), table.read());
    }
  }

  /**
   * Spark starts now, so that a mistake in its settings stops the server and the first client need
   * not wait.
   */
  private static Engine engine(Cairn cairn, ServeSettings settings, Monitor monitor) {
    DefinitionWatcher definitions = new DefinitionWatcher(cairn, monitor::line);
    Engine engine = new Engine(definitions, settings);
    try (Session session = new Session(cairn.platform())) {
      var unused = session.spark();
    }
    definitions.follow();
    monitor.gauge(
        "cairn_cached_bytes",
        "The estimated memory of answers and stored rows.",
        () -> (double) engine.cachedBytes());
    monitor.gauge(
        "cairn_requests_waiting", "Requests that wait for a turn with Spark.", engine::waiting);
    monitor.gauge(
        "cairn_definitions_valid",
        "1 if the definitions are in use as they are now.",
        () -> definitions.problem().isEmpty() ? 1 : 0);
    return engine;
  }

  /** A row filter that read a table or the clock could change while answers under it are kept. */
  private static Users users(Cairn cairn) {
    Users users = new Users(cairn.platform().settings().section("serve.users"));
    for (User user : users.all()) {
      try {
        Optional<ClientFilter> filter = user.rowFilter().map(ClientFilter::new);
        var unused = filter.map(ClientFilter::checked);
        if (filter.filter(ClientFilter::readsMetrics).isPresent()
            || user.rowFilter().filter(Repeatability::variesWithinDay).isPresent()) {
          throw new UserError(
              ErrorCode.INVALID_SETTING, "It cannot read a metric, or the time of day.");
        }
      } catch (UserError e) {
        throw new UserError(
            ErrorCode.INVALID_SETTING,
            "cairn.serve.users.%s.where is no row filter. %s"
                .formatted(user.name(), e.getMessage()),
            e);
      }
    }
    return users;
  }

  /** A misspelled dimension would leave a user with nothing, and nobody would know why. */
  private static void requireAnyMetric(Engine engine, User user) {
    engine
        .project()
        .schema(user)
        .whyEmpty()
        .ifPresent(
            why -> {
              throw new UserError(
                  ErrorCode.INVALID_SETTING,
                  "cairn.serve.users.%s.where applies to no metric. %s"
                      .formatted(user.name(), why));
            });
  }

  private static InetAddress host(Address address) {
    if (IntStream.of(address.httpPort(), address.postgresPort())
        .anyMatch(port -> port < 0 || port > 0xffff)) {
      throw new UserError(ErrorCode.INVALID_ARGUMENT, "A port is a number from 0 to 65535.");
    }
    try {
      return InetAddress.getByName(address.host());
    } catch (UnknownHostException e) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "--host '%s' is no address of this machine.".formatted(address.host()),
          e);
    }
  }
}
