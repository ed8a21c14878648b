package dev.cairn.erasure;

import static dev.cairn.text.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.store.History;
import dev.cairn.text.NumberFormats;
import dev.cairn.text.Sql;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/** The keys to forget, as SQL that finds and replaces them. */
final class Keys {
  /** They are written into SQL, which Spark has to parse for each table. */
  static final int LIMIT = 10_000;

  private static final Pattern NUMBER = Pattern.compile("-?\\d{1,28}(\\.\\d{1,10})?");

  private final List<String> keys;

  /** It is never stored, so nothing leads back from a replacement to its key. */
  private final String salt = UUID.randomUUID().toString();

  Keys(Collection<String> given) {
    this.keys = given.stream().map(String::strip).distinct().toList();
    if (keys.isEmpty() || keys.contains("")) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "Give at least one key, with --key or --keys, and none that is empty.");
    }
    if (keys.size() > LIMIT) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "There are %s, and one call takes %d. Split the list."
              .formatted(NumberFormats.count(keys.size(), "key"), LIMIT));
    }
  }

  int count() {
    return keys.size();
  }

  /** Returns a condition, never NULL, for a value that names a key. */
  String match(String value, DataType type, Search search) {
    boolean text = type instanceof StringType || type.typeName().matches("(var)?char.*");
    boolean nested =
        type instanceof ArrayType || type instanceof StructType || type instanceof MapType;
    String condition;
    if (search == Search.NONE || (search == Search.GUESSED && !text)) {
      condition = "FALSE";
    } else if (type instanceof NumericType) {
      condition =
          among(value, keys.stream().filter(NUMBER.asMatchPredicate()).map(key -> key + "BD"));
    } else if (search == Search.WITHIN || nested) {
      condition =
          "%s RLIKE %s"
              .formatted(
                  nested ? "to_json(" + value + ")" : "string(" + value + ")", literal(pattern()));
    } else if (type.equals(DataTypes.BinaryType)) {
      condition =
          among(
              "hex(" + value + ")",
              keys.stream()
                  .flatMap(
                      key ->
                          Stream.of(
                              key, HexFormat.of().formatHex(key.getBytes(StandardCharsets.UTF_8))))
                  .map(key -> literal(key.toUpperCase(Locale.ROOT))));
    } else {
      condition =
          among(
              "trim(string(" + value + "))",
              keys.stream()
                  .filter(key -> search == Search.EXACT || !NUMBER.matcher(key).matches())
                  .map(Sql::literal));
    }
    return "coalesce(" + condition + ", FALSE)";
  }

  /**
   * Returns a pattern for a key, or its usual hashes, as a whole word of some text and in any
   * letter case.
   */
  String pattern() {
    Map<Boolean, List<String>> numeric =
        keys.stream().collect(Collectors.partitioningBy(NUMBER.asMatchPredicate()));
    Stream<String> hashes =
        keys.stream()
            .flatMap(
                key ->
                    Stream.of(
                        DigestUtils.md5Hex(key),
                        DigestUtils.sha1Hex(key),
                        DigestUtils.sha256Hex(key)));
    // A dot or a hyphen may be part of a name or an address, and a number may follow a prefix such
    // as c-.
    return "(?iu)(?<![\\p{L}\\p{N}_@])(?<![\\p{L}\\p{N}][.+-])%s(?![\\p{L}\\p{N}_@]|[.+-][\\p{L}\\p{N}])|(?<![\\p{L}\\p{N}])(?<!\\d[.:-])%s(?![\\p{L}\\p{N}]|[.:-]\\d)"
        .formatted(
            anyOf(numeric.getOrDefault(false, List.of()).stream()),
            anyOf(Stream.concat(numeric.getOrDefault(true, List.of()).stream(), hashes)));
  }

  /**
   * Returns SQL for a random value of the same type, which is the same wherever this call meets the
   * value.
   */
  String replacement(String value, DataType type) {
    String hash = "xxhash64(%s, string(%s))".formatted(literal(salt), value);
    if (type instanceof NumericType) {
      // Keys are seldom negative, so this is unlikely to be another one.
      long range =
          type instanceof DecimalType decimal
              ? (long) Math.pow(10, Math.min(18, decimal.precision() - decimal.scale())) - 1
              : (1L << (8 * type.defaultSize() - 2));
      return "CAST(-1 - pmod(%s, %dL) AS %s)".formatted(hash, Math.max(1, range), type.sql());
    }
    return type instanceof StringType || type.equals(DataTypes.BinaryType)
        ? "CAST(concat('forgotten-', hex(%s)) AS %s)".formatted(hash, type.sql())
        : "CAST(NULL AS %s)".formatted(type.sql());
  }

  /** Takes the keys out of a message. */
  String redact(String message) {
    return message.replaceAll(pattern(), History.REDACTED);
  }

  private static String among(String value, Stream<String> literals) {
    String list = literals.collect(joining(", "));
    return list.isEmpty() ? "FALSE" : value + " IN (" + list + ")";
  }

  private static String anyOf(Stream<String> words) {
    return Stream.concat(words.map(Pattern::quote), Stream.of("(?!)"))
        .collect(joining("|", "(?:", ")"));
  }
}
