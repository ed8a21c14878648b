package dev.cairn.server.auth;

import static com.ongres.scram.common.ScramMechanism.SCRAM_SHA_256;

import com.ongres.scram.common.ScramFunctions;
import com.ongres.scram.common.StringPreparation;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What proves a password without holding it, as in RFC 5802. */
final class Verifier {
  static final String PREFIX = "SCRAM-SHA-256$";
  static final int SALT_BYTES = 16;

  /** PostgreSQL's own default. */
  private static final int ITERATIONS = 4096;

  private static final Pattern STORED =
      Pattern.compile(
          "SCRAM-SHA-256\\$([1-9]\\d{0,6}):([\\w+/=]+)\\$([\\w+/]{43}=):([\\w+/]{43}=)");

  private final int iterations;
  private final byte[] salt;
  private final byte[] storedKey;
  private final byte[] serverKey;

  /**
   * A quick hash of the password that was last found right, since HTTP sends it with every request.
   */
  private volatile byte[] accepted = new byte[0];

  private Verifier(int iterations, byte[] salt, byte[] storedKey, byte[] serverKey) {
    this.iterations = iterations;
    this.salt = salt;
    this.storedKey = storedKey;
    this.serverKey = serverKey;
  }

  static Verifier of(String password, byte[] salt) {
    byte[] salted = salted(password, salt, ITERATIONS);
    return new Verifier(
        ITERATIONS, salt, storedKey(salted), ScramFunctions.serverKey(SCRAM_SHA_256, salted));
  }

  /** Returns one that no password fits, and that a client cannot tell from another. */
  static Verifier ofNobody(byte[] salt) {
    return new Verifier(ITERATIONS, salt, new byte[32], new byte[32]);
  }

  /** Reads the form in which PostgreSQL keeps a password. */
  static Optional<Verifier> parse(String text) {
    Matcher parts = STORED.matcher(text);
    Base64.Decoder base64 = Base64.getDecoder();
    try {
      return parts.matches()
          ? Optional.of(
              new Verifier(
                  Integer.parseInt(parts.group(1)),
                  base64.decode(parts.group(2)),
                  base64.decode(parts.group(3)),
                  base64.decode(parts.group(4))))
          : Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** Returns the salt and the count, as the server's first message has them. */
  String challenge() {
    return "s=" + Base64.getEncoder().encodeToString(salt) + ",i=" + iterations;
  }

  boolean accepts(String password) {
    byte[] quick =
        ScramFunctions.hmac(SCRAM_SHA_256, salt, password.getBytes(StandardCharsets.UTF_8));
    if (MessageDigest.isEqual(quick, accepted)) {
      return true;
    }
    boolean right = isPassword(password);
    if (right) {
      accepted = quick;
    }
    return right;
  }

  private boolean isPassword(String password) {
    try {
      return MessageDigest.isEqual(storedKey, storedKey(salted(password, salt, iterations)));
    } catch (IllegalArgumentException e) {
      // It is empty, or nothing is left of it once it is normalized.
      return false;
    }
  }

  boolean accepts(byte[] proof, String exchange) {
    return proof.length == storedKey.length
        && ScramFunctions.verifyClientProof(SCRAM_SHA_256, proof, storedKey, exchange);
  }

  byte[] signature(String exchange) {
    return ScramFunctions.serverSignature(SCRAM_SHA_256, serverKey, exchange);
  }

  private static byte[] salted(String password, byte[] salt, int iterations) {
    return ScramFunctions.saltedPassword(
        SCRAM_SHA_256,
        StringPreparation.POSTGRESQL_PREPARATION,
        password.toCharArray(),
        salt,
        iterations);
  }

  private static byte[] storedKey(byte[] salted) {
    return ScramFunctions.storedKey(SCRAM_SHA_256, ScramFunctions.clientKey(SCRAM_SHA_256, salted));
  }
}
