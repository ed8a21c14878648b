package dev.cairn.config;

import com.typesafe.config.Config;
import dev.cairn.error.UserError;
import dev.cairn.model.Position;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills {@code ${NAME}} references, and keeps what it filled in out of messages. */
public final class Secrets {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{([\\w.-]+)}");
  private static final Pattern INLINE =
      Pattern.compile(
          "(?i)(?<=(?:password|pwd|secret|token)=)[^&;\\s]+|(?<=://)[^/@\\s:]+:[^/@\\s]+(?=@)");

  private final Config configured;
  private final Set<String> used = ConcurrentHashMap.newKeySet();

  Secrets(Config configured) {
    this.configured = configured;
  }

  public String fill(String text, Position position) {
    return REFERENCE
        .matcher(text)
        .replaceAll(match -> Matcher.quoteReplacement(value(match.group(1), position)));
  }

  private String value(String name, Position position) {
    String value = configured.hasPath(name) ? configured.getString(name) : System.getenv(name);
    if (value == null) {
      throw UserError.invalid(
          "%s: ${%s} has no value. Set cairn.secrets.%2$s, or the environment variable %2$s."
              .formatted(position, name));
    }
    if (!value.isEmpty()) {
      used.add(value);
    }
    return value;
  }

  public String redact(String text) {
    String redacted = INLINE.matcher(text).replaceAll("***");
    for (String secret : used) {
      redacted = redacted.replace(secret, "***");
    }
    return redacted;
  }
}
