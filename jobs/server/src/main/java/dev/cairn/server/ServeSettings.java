package dev.cairn.server;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import dev.cairn.config.Settings;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;

/**
 * The settings under {@code cairn.serve}.
 *
 * @param hosts further names of a server on loopback, in lower case
 */
public record ServeSettings(
    int maxRows,
    Duration timeout,
    int concurrency,
    int maxConnections,
    long cacheBytes,
    Set<String> hosts,
    String certificate,
    String key) {
  /** The most that a request's body or a message of PostgreSQL's protocol can hold. */
  public static final int MAX_REQUEST_BYTES = 1 << 20;

  public static ServeSettings of(Settings settings) {
    Config serve = settings.serve();
    try {
      for (String name : List.of("max-rows", "concurrency", "max-connections")) {
        require(
            serve,
            name,
            serve.getInt(name) > 0 && serve.getInt(name) < Integer.MAX_VALUE / 2,
            "a number from 1 to a billion");
      }
      require(serve, "timeout", serve.getDuration("timeout").toSeconds() >= 1, "at least 1 second");
      return new ServeSettings(
          serve.getInt("max-rows"),
          serve.getDuration("timeout"),
          serve.getInt("concurrency"),
          serve.getInt("max-connections"),
          serve.getBytes("cache-size"),
          Stream.of(serve.getString("hosts").split(",", -1))
              .map(host -> host.strip().toLowerCase(Locale.ROOT))
              .filter(host -> !host.isEmpty())
              .collect(Collectors.toSet()),
          serve.getString("tls.certificate"),
          serve.getString("tls.key"));
    } catch (ConfigException e) {
      throw new UserError(
          ErrorCode.INVALID_SETTING, "Bad setting under cairn.serve. " + e.getMessage());
    }
  }

  /**
   * Returns the same without the limits, which are there for the other clients. Nothing is kept for
   * a later question.
   */
  public ServeSettings forOneCommand() {
    return new ServeSettings(
        Integer.MAX_VALUE / 2, Duration.ofDays(365), 1, maxConnections, 0, hosts, certificate, key);
  }

  private static void require(Config serve, String name, boolean holds, String wanted) {
    if (!holds) {
      throw new UserError(
          ErrorCode.INVALID_SETTING,
          "%s: cairn.serve.%s has to be %s."
              .formatted(serve.getValue(name).origin().description(), name, wanted));
    }
  }

  /** Reads the certificate and its key, if they are set. */
  public Optional<SSLContext> tls() {
    if (certificate.isEmpty() && key.isEmpty()) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          ((JdkSslContext)
                  SslContextBuilder.forServer(new File(certificate), new File(key))
                      .sslProvider(SslProvider.JDK)
                      .build())
              .context());
    } catch (SSLException | IllegalArgumentException e) {
      throw new UserError(
          ErrorCode.INVALID_SETTING,
          "cairn.serve.tls takes a certificate and a PKCS #8 key without a password, both as PEM files. %s"
              .formatted(e.getMessage()),
          e);
    }
  }
}
