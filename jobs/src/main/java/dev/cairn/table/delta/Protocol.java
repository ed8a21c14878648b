package dev.cairn.table.delta;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** What a Delta table demands of those who read it. */
record Protocol(int readerVersion, Set<String> readerFeatures) {
  /** With these, the log's files still list every commit, and the commits every change of rows. */
  static final Set<String> KNOWN_FEATURES =
      Set.of(
          "columnMapping",
          "deletionVectors",
          "timestampNtz",
          "typeWidening",
          "typeWidening-preview",
          "v2Checkpoint",
          "vacuumProtocolCheck",
          "variantShredding",
          "variantShredding-preview",
          "variantType",
          "variantType-preview");

  private static final int KNOWN_VERSION = 3;
  private static final Pattern CATALOG_FEATURE = Pattern.compile("catalog(Managed|Owned).*");
  private static final Pattern COORDINATOR =
      Pattern.compile(
          "(?i)delta\\.(coordinatedCommits|managedCommits?)\\.commit(Coordinator|Owner)(-\\w+)?");
  private static final Pattern REDIRECT =
      Pattern.compile("(?i)delta\\.redirect(ReaderWriter|WriterOnly)(-\\w+)?");

  /** Throws {@link IllegalArgumentException} if the action is not whole. */
  static Protocol of(JsonNode action) {
    int version = action.path("minReaderVersion").asInt();
    if (version < 1) {
      throw new IllegalArgumentException("a protocol has no reader version");
    }
    Set<String> features = new TreeSet<>();
    action.path("readerFeatures").forEach(feature -> features.add(feature.asText()));
    return new Protocol(version, features);
  }

  /** Refuses a table that is reached by its path, where even Spark may see an old version. */
  static void requireHere(String path, Set<String> features, Map<String, String> properties) {
    Optional<String> elsewhere = heldElsewhere(features, properties);
    if (elsewhere.isPresent()) {
      throw new UserError(
          ErrorCode.UNSUPPORTED,
          "The Delta table at %s %s, so its folder may not show its latest rows. Read it by its name in Spark's catalog."
              .formatted(path, elsewhere.get()));
    }
  }

  /** Says why a table's folder may lack its latest commits. */
  static Optional<String> heldElsewhere(Set<String> features, Map<String, String> properties) {
    return first(features, CATALOG_FEATURE)
        .map("has its commits kept by a catalog (%s)"::formatted)
        .or(
            () ->
                first(properties.keySet(), COORDINATOR)
                    .map("has its commits kept by a coordinator (%s)"::formatted))
        .or(
            () ->
                first(properties.keySet(), REDIRECT)
                    .map("is redirected to another place (%s)"::formatted));
  }

  /** Names what the table demands and Cairn's own reader does not know. */
  Optional<String> unknown() {
    if (readerVersion > KNOWN_VERSION) {
      return Optional.of("reader version " + readerVersion);
    }
    return readerFeatures.stream()
        .filter(feature -> !KNOWN_FEATURES.contains(feature))
        .reduce((one, other) -> one + "', '" + other)
        .map("the reader feature '%s'"::formatted);
  }

  private static Optional<String> first(Set<String> names, Pattern wanted) {
    return names.stream().filter(wanted.asMatchPredicate()).findFirst();
  }
}
