package dev.cairn.server.auth;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.server.sql.SqlState;
import dev.cairn.text.Hashes;
import dev.cairn.text.Spelling;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * The users of {@code cairn.serve.users}. A name that is not among them is treated as one with
 * another password.
 */
public final class Users {
  private static final List<String> KEYS = List.of("password", "where", "refresh");
  private static final SecureRandom RANDOM = new SecureRandom();

  private record Account(User user, Verifier verifier) {}

  private final Map<String, Account> accounts = new TreeMap<>();
  private final Throttle throttle = new Throttle(Duration.ofSeconds(1));
  private final String seed = randomText();
  private final Optional<String> madeUp;

  /** Takes the settings by their paths below {@code cairn.serve.users}. */
  public Users(Map<String, String> settings) {
    Map<String, Map<String, String>> byUser = new TreeMap<>();
    settings.forEach(
        (path, value) -> {
          String key = path.substring(path.lastIndexOf('.') + 1);
          if (!path.contains(".") || !KEYS.contains(key)) {
            throw bad(
                path,
                "is no setting. A user has the keys %s.%s"
                    .formatted(String.join(", ", KEYS), Spelling.hint(key, KEYS)));
          }
          byUser
              .computeIfAbsent(path.substring(0, path.lastIndexOf('.')), name -> new HashMap<>())
              .put(key, value);
        });
    madeUp = byUser.isEmpty() ? Optional.of(randomText()) : Optional.empty();
    madeUp.ifPresent(
        password -> byUser.put(User.LOCAL.name(), Map.of("password", password, "refresh", "true")));
    byUser.forEach(
        (name, keys) ->
            accounts.put(
                name,
                new Account(user(name, keys), verifier(name, keys.getOrDefault("password", "")))));
  }

  private static User user(String name, Map<String, String> keys) {
    String refresh = keys.getOrDefault("refresh", "false");
    if (!refresh.matches("true|false|yes|no|on|off")) {
      throw bad(name + ".refresh", "has to be true or false.");
    }
    // A variable that is empty by mistake must not show every row.
    if (keys.getOrDefault("where", "x").isBlank()) {
      throw bad(
          name + ".where",
          "is empty. Give a filter, or leave the key out to show this user every row.");
    }
    if (name.contains(":")) {
      throw bad(name, "has a colon in its name, which HTTP's authentication does not allow.");
    }
    return new User(name, Optional.ofNullable(keys.get("where")), refresh.matches("true|yes|on"));
  }

  private Verifier verifier(String name, String password) {
    if (password.isBlank()) {
      throw bad(
          name + ".password",
          "is missing or empty. If it comes from the environment, set that variable.");
    }
    return password.startsWith(Verifier.PREFIX)
        ? Verifier.parse(password)
            .orElseThrow(
                () ->
                    bad(
                        name + ".password",
                        "starts like a SCRAM verifier, but is not a whole one."))
        : Verifier.of(password, saltOf(name));
  }

  private static UserError bad(String path, String problem) {
    return new UserError(ErrorCode.INVALID_SETTING, "cairn.serve.users." + path + " " + problem);
  }

  /** Returns the password of the one user, if none was configured. */
  public Optional<String> madeUpPassword() {
    return madeUp;
  }

  public List<User> all() {
    return accounts.values().stream().map(Account::user).toList();
  }

  public Optional<User> find(String name) {
    return Optional.ofNullable(accounts.get(name)).map(Account::user);
  }

  /** Returns the user whose password this is, or throws. */
  public User logIn(String name, String password, InetAddress from) {
    return logIn(name, from, verifier -> verifier.accepts(password));
  }

  /** Starts a SCRAM exchange with the client's first message. */
  public Scram scram(String name, String firstMessage, InetAddress from) {
    return new Scram(
        verifierOf(name), firstMessage, randomText(), proves -> logIn(name, from, proves));
  }

  private User logIn(String name, InetAddress from, Predicate<Verifier> proves) {
    Verifier verifier = verifierOf(name);
    boolean right =
        throttle.attempt(Hashes.of(name, from.getHostAddress()), () -> proves.test(verifier));
    return find(name)
        .filter(user -> right)
        .orElseThrow(
            () -> SqlState.WRONG_PASSWORD.error("The user's name or the password is wrong."));
  }

  private Verifier verifierOf(String name) {
    Account account = accounts.get(name);
    return account == null ? Verifier.ofNobody(saltOf(name)) : account.verifier();
  }

  /** It is the same each time, so that it does not tell whether the user exists. */
  private byte[] saltOf(String name) {
    return Arrays.copyOf(DigestUtils.sha256(seed + name), Verifier.SALT_BYTES);
  }

  private static String randomText() {
    byte[] bytes = new byte[16];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
