package dev.cairn.text;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** Short, stable fingerprints. Tables store them, so the method is part of the stored format. */
public final class Hashes {
  private static final int BYTES = 12;
  private static final RecentResults DIGESTS = new RecentResults(Hashes::digest);

  private Hashes() {}

  public static String of(String... parts) {
    return of(List.of(parts));
  }

  public static String of(Collection<String> parts) {
    StringBuilder all = new StringBuilder();
    for (String part : parts) {
      all.append(part.length()).append(':').append(part);
    }
    return DIGESTS.apply(all.toString());
  }

  private static String digest(String text) {
    try {
      byte[] digest =
          MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8));
      return HexFormat.of().formatHex(digest, 0, BYTES);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns a hash that does not depend on the order of the parts. */
  public static String ofUnordered(Stream<String> parts) {
    return of(parts.sorted().toList());
  }
}
