package dev.cairn.server.auth;

import dev.cairn.server.sql.SqlState;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The server's side of one exchange of SCRAM-SHA-256, without channel binding. */
public final class Scram {
  public static final String MECHANISM = "SCRAM-SHA-256";

  /** PostgreSQL takes the user's name from the first packet, and passes over the one here. */
  private static final Pattern FIRST =
      Pattern.compile("([ny],,)(n=[^,]*,r=([\\x21-\\x2b\\x2d-\\x7e]+)(?:,.*)?)");

  private static final Pattern LAST =
      Pattern.compile("(c=([^,]*),r=([^,]*)(?:,[^p].*)?),p=([A-Za-z0-9+/]{43}=)");

  /** The user, and the message that proves the server to them. */
  public record Success(User user, String message) {}

  private final Verifier verifier;
  private final Function<Predicate<Verifier>, User> logIn;
  private final String header;
  private final String clientFirst;
  private final String nonce;

  Scram(
      Verifier verifier,
      String firstMessage,
      String ownNonce,
      Function<Predicate<Verifier>, User> logIn) {
    Matcher first = matched(FIRST, firstMessage);
    this.verifier = verifier;
    this.logIn = logIn;
    this.header = first.group(1);
    this.clientFirst = first.group(2);
    this.nonce = first.group(3) + ownNonce;
  }

  public String challenge() {
    return "r=" + nonce + "," + verifier.challenge();
  }

  /** Takes the client's last message, and throws unless it proves the password. */
  public Success finish(String lastMessage) {
    Matcher last = matched(LAST, lastMessage);
    Base64.Encoder base64 = Base64.getEncoder();
    boolean sameExchange =
        last.group(2).equals(base64.encodeToString(header.getBytes(StandardCharsets.UTF_8)))
            && last.group(3).equals(nonce);
    String exchange = String.join(",", clientFirst, challenge(), last.group(1));
    User user =
        logIn.apply(
            own ->
                sameExchange && own.accepts(Base64.getDecoder().decode(last.group(4)), exchange));
    return new Success(user, "v=" + base64.encodeToString(verifier.signature(exchange)));
  }

  private static Matcher matched(Pattern pattern, String message) {
    Matcher matcher = pattern.matcher(message);
    if (!matcher.matches()) {
      throw SqlState.PROTOCOL_VIOLATION.error(
          "That is no message of SCRAM-SHA-256 without channel binding.");
    }
    return matcher;
  }
}
