package dev.cairn.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Position;
import dev.cairn.text.Json;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Fills {@code ${NAME}} references, and keeps secrets out of text. It knows a secret by its value,
 * once it has seen it in a setting or a source, and otherwise by its place in a URL.
 */
public final class Secrets {
  private static final String MASK = "***";
  private static final String WORDS =
      "password|passwd|passphrase|pwd|secret|token|credentials?|authorization|signature|(?:api|access|private|account|secret)[-_.]?key";
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{([\\w.-]+)}");
  private static final Pattern SECRET_KEY =
      Pattern.compile(
          "(?i).*("
              + WORDS
              + ")|cairn\\.secrets\\..*|cairn\\.openlineage\\.(headers|urlParams)\\..*|.*\\.account\\.key\\..*");

  /**
   * Each finds a secret as its first group: a parameter, user:password@host, and Oracle's
   * user/password@host.
   */
  private static final List<Pattern> INLINE =
      Stream.of(
              "(?i)(?:" + WORDS + "|\\bsig)=(\\{(?:[^}]|}})*+}|'[^'\\n]*'|[^&;\\s]+)",
              "://[^/@\\s:]*:([^/\\s]+)@",
              "(?i)jdbc:oracle:\\w+:[^/@\\s]+/(\"[^\"]*\"|[^@\\s]+)@")
          .map(Pattern::compile)
          .toList();

  /** A shorter secret is masked only as a whole word, since it may be part of any other. */
  private static final int DISTINCT_LENGTH = 6;

  private static volatile Secrets latest = new Secrets(ConfigFactory.empty());

  private final Config configured;

  /** Longest first, so that a secret that holds another is masked whole. */
  private final Map<String, Pattern> known =
      new ConcurrentSkipListMap<>(
          Comparator.comparingInt(String::length)
              .reversed()
              .thenComparing(Comparator.naturalOrder()));

  private Secrets(Config configured) {
    this.configured = configured;
  }

  /** Returns the secrets of a command that starts now, given the values for its references. */
  static Secrets start(Config configured) {
    Secrets secrets = new Secrets(configured);
    latest = secrets;
    return secrets;
  }

  /** Returns a mask for these values, in a process that has no settings. */
  public static Secrets of(Collection<String> values) {
    Secrets secrets = new Secrets(ConfigFactory.empty());
    values.forEach(secrets::remember);
    return secrets;
  }

  /** Returns the secrets that any of these texts holds. */
  public List<String> heldBy(Collection<String> texts) {
    return known.keySet().stream()
        .filter(secret -> texts.stream().anyMatch(text -> text.contains(secret)))
        .toList();
  }

  /** Returns those of the command that runs, for the streams that a whole process shares. */
  public static Secrets latest() {
    return latest;
  }

  /** Fills the references in a URL, and remembers the secrets that it then holds. */
  public String fill(String text, Position position) {
    String filled =
        REFERENCE
            .matcher(text)
            .replaceAll(match -> Matcher.quoteReplacement(value(match.group(1), position)));
    notice("", filled);
    return filled;
  }

  /** Fills the value of an option, which is a secret as a whole if its key says so. */
  public String fill(String key, String text, Position position) {
    String filled = fill(text, position);
    notice(key, filled);
    return filled;
  }

  /** Remembers what is secret in a setting or an option. */
  void notice(String key, String value) {
    if (SECRET_KEY.matcher(key).matches() && !value.isEmpty() && !value.matches("(?i)true|false")) {
      remember(value);
      remember(value.replaceFirst("(?i)^(Bearer|Basic) ", ""));
    }
    INLINE.forEach(
        place ->
            place
                .matcher(value)
                .results()
                .forEach(
                    match -> remember(match.group(1).replaceFirst("^[{'\"](.*)[}'\"]$", "$1"))));
  }

  public String redact(String text) {
    String redacted = text;
    for (Map.Entry<String, Pattern> secret : known.entrySet()) {
      if (redacted.contains(secret.getKey())) {
        redacted = secret.getValue().matcher(redacted).replaceAll(MASK);
      }
    }
    for (Pattern place : INLINE) {
      redacted =
          place
              .matcher(redacted)
              .replaceAll(
                  match ->
                      Matcher.quoteReplacement(
                          match.group().substring(0, match.start(1) - match.start())
                              + MASK
                              + match.group().substring(match.end(1) - match.start())));
    }
    return redacted;
  }

  private String value(String name, Position position) {
    String value = configured.hasPath(name) ? configured.getString(name) : System.getenv(name);
    if (value == null) {
      throw new UserError(
          ErrorCode.INVALID_SETTING,
          "%s: ${%s} has no value. Set cairn.secrets.%2$s, or the environment variable %2$s."
              .formatted(position, name));
    }
    remember(value);
    return value;
  }

  /** Drivers and clients repeat a value encoded or decoded, and a log is masked line by line. */
  private void remember(String secret) {
    String json = Json.write(secret);
    List<String> forms =
        new ArrayList<>(
            List.of(
                secret,
                URLEncoder.encode(secret, StandardCharsets.UTF_8),
                json.substring(1, json.length() - 1)));
    if (!secret.matches("(?s).*%(?!\\p{XDigit}{2}).*")) {
      forms.add(URLDecoder.decode(secret, StandardCharsets.UTF_8));
    }
    secret
        .lines()
        .map(String::strip)
        .filter(line -> line.length() >= DISTINCT_LENGTH)
        .forEach(forms::add);
    for (String form : forms) {
      if (!form.isBlank()) {
        String word =
            form.length() < DISTINCT_LENGTH ? "(?<![\\p{L}\\p{N}])%s(?![\\p{L}\\p{N}])" : "%s";
        known.put(form, Pattern.compile(word.formatted(Pattern.quote(form))));
      }
    }
  }
}
