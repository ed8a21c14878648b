package dev.cairn.server.http;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.server.Monitor;
import dev.cairn.server.ServeSettings;
import dev.cairn.server.auth.User;
import dev.cairn.server.auth.Users;
import dev.cairn.server.engine.Failure;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.Promise;

/** Decides who gets to the API, and reads their request. */
final class Gate extends Handler.Abstract {
  private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[::1]");
  private static final Pattern BASIC =
      Pattern.compile(
          "(?i)Basic +((?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)");

  private final Optional<Set<String>> loopbackNames;
  private final Users users;
  private final Api api;
  private final Monitor monitor;

  /**
   * {@code loopbackNames} is present on loopback, where no certificate ties the server to its name.
   */
  Gate(Optional<Set<String>> loopbackNames, Users users, Api api, Monitor monitor) {
    this.loopbackNames = loopbackNames;
    this.users = users;
    this.api = api;
    this.monitor = monitor;
  }

  @Override
  public boolean handle(Request request, Response response, Callback done) {
    Consumer<Reply> send = reply -> send(reply, response, done);
    String path = request.getHttpURI().getPath();
    if (path.equals("/health")) {
      send.accept(Reply.json(200, Map.of("status", "ok")));
    } else if (isForeign(request)) {
      send.accept(
          Reply.refusal(
              403,
              ErrorCode.NOT_ALLOWED,
              "The request comes from another site, or names another host. cairn.serve.hosts takes the name of a proxy."));
    } else {
      logIn(request, send)
          .ifPresent(
              user ->
                  readBody(
                      request,
                      send,
                      body ->
                          api.answer(
                              new Api.Call(
                                  request.getMethod(),
                                  path,
                                  Request.extractQueryParameters(request),
                                  body,
                                  acceptsCsv(request),
                                  user))));
    }
    return true;
  }

  /**
   * A browser sends a password that it knows along with a request from any page, also to a name
   * that was made to point here.
   */
  private boolean isForeign(Request request) {
    String host = Request.getServerName(request).toLowerCase(Locale.ROOT);
    if (loopbackNames
        .filter(names -> !names.contains(host) && !LOOPBACK.matcher(host).matches())
        .isPresent()) {
      return true;
    }
    HttpFields headers = request.getHeaders();
    return Optional.ofNullable(headers.get(HttpHeader.ORIGIN))
        .map(origin -> StringUtils.substringAfter(origin.toLowerCase(Locale.ROOT), "://"))
        .filter(
            site ->
                !site.equalsIgnoreCase(headers.get(HttpHeader.HOST))
                    && !loopbackNames.orElse(Set.of()).contains(site.replaceFirst(":\\d+$", "")))
        .isPresent();
  }

  private Optional<User> logIn(Request request, Consumer<Reply> send) {
    Matcher basic =
        BASIC.matcher(Objects.toString(request.getHeaders().get(HttpHeader.AUTHORIZATION), ""));
    if (!basic.matches()) {
      send.accept(
          Reply.refusal(
              401,
              ErrorCode.NOT_AUTHENTICATED,
              "Give a user's name and password, by Basic authentication."));
      return Optional.empty();
    }
    String pair = new String(Base64.getDecoder().decode(basic.group(1)), StandardCharsets.UTF_8);
    String name = StringUtils.substringBefore(pair, ":");
    InetAddress from =
        ((InetSocketAddress) request.getConnectionMetaData().getRemoteSocketAddress()).getAddress();
    try {
      return Optional.of(users.logIn(name, StringUtils.substringAfter(pair, ":"), from));
    } catch (UserError e) {
      Failure failure = Failure.of(e, Optional.empty());
      monitor.turnedAway(Api.PROTOCOL, users.find(name), from, failure);
      send.accept(Reply.of(failure));
      return Optional.empty();
    }
  }

  private static void readBody(
      Request request, Consumer<Reply> send, Function<String, Reply> answer) {
    Reply tooLarge =
        Reply.refusal(
            413,
            ErrorCode.TOO_LARGE,
            "A request has to come whole, and can have %d bytes."
                .formatted(ServeSettings.MAX_REQUEST_BYTES));
    if (request.getLength() > ServeSettings.MAX_REQUEST_BYTES) {
      send.accept(tooLarge);
      return;
    }
    // A query may take longer than a connection may be silent.
    request.addIdleTimeoutListener(timeout -> false);
    Content.Source.asByteArrayAsync(
        request,
        ServeSettings.MAX_REQUEST_BYTES,
        Promise.Invocable.from(
            InvocationType.BLOCKING,
            bytes -> send.accept(answered(answer, new String(bytes, StandardCharsets.UTF_8))),
            failure -> send.accept(tooLarge)));
  }

  private static Reply answered(Function<String, Reply> answer, String body) {
    try {
      return answer.apply(body);
    } catch (RuntimeException e) {
      return Reply.refusal(400, ErrorCode.INVALID_ARGUMENT, "The address cannot be read.");
    }
  }

  private static boolean acceptsCsv(Request request) {
    return Objects.toString(request.getHeaders().get(HttpHeader.ACCEPT), "").startsWith("text/csv");
  }

  private static void send(Reply reply, Response response, Callback done) {
    response.setStatus(reply.status());
    HttpFields.Mutable headers =
        response
            .getHeaders()
            .put(HttpHeader.CONTENT_TYPE, reply.type())
            .put(HttpHeader.CACHE_CONTROL, "no-store")
            .put("X-Content-Type-Options", "nosniff")
            .put("Content-Security-Policy", "frame-ancestors 'none'")
            .put("Referrer-Policy", "same-origin");
    if (reply.status() == 401) {
      headers.put(HttpHeader.WWW_AUTHENTICATE, "Basic realm=\"Cairn\", charset=\"UTF-8\"");
    }
    response.write(/* last= */ true, reply.body(), done);
  }
}
