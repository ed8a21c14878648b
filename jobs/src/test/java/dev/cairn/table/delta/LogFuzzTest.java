package dev.cairn.table.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.Lakehouse;
import dev.cairn.error.UserError;
import dev.cairn.table.DamagedLog;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Damages the files of logs that Spark wrote. {@code -Dseed=N} tries other damage. */
class LogFuzzTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int ROUNDS = 100;
  private static final List<String> ODD_LINES =
      List.of(
          "null",
          "[]",
          "7",
          "{}",
          "{\"add\":null}",
          "{\"add\":7}",
          "{\"add\":{}}",
          "{\"add\":{\"path\":\"a b%\"}}",
          "{\"remove\":{\"path\":[]}}",
          "{\"somethingNew\":{\"path\":\"x\"}}",
          "{} {}",
          "[".repeat(5000));

  private static Path written;

  private final Random random = new Random(SEED);
  private Path copies;

  @BeforeAll
  static void write(@TempDir Path root) {
    Lakehouse lake = new Lakehouse(root);
    written = lake.warehouse().resolve("logs");
    String create =
        "CREATE TABLE @logs.%s USING delta TBLPROPERTIES (%s) AS SELECT id FROM range(0, 9, 1, 3)";
    Stream.of(
            create.formatted("classic", "delta.checkpointInterval = 3"),
            "INSERT INTO @logs.classic SELECT id FROM range(10, 14, 1, 2)",
            "DELETE FROM @logs.classic WHERE id = 1",
            "OPTIMIZE @logs.classic",
            "UPDATE @logs.classic SET id = 20 WHERE id = 2",
            "INSERT INTO @logs.classic SELECT id FROM range(30, 34, 1, 2)",
            create.formatted(
                "v2",
                "delta.checkpointInterval = 2, delta.checkpointPolicy = 'v2', delta.enableDeletionVectors = true"),
            "ALTER TABLE @logs.v2 SET TBLPROPERTIES (team = 'maps')",
            "MERGE INTO @logs.v2 t USING (SELECT id FROM range(8, 11)) s ON t.id = s.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT *",
            "DELETE FROM @logs.v2 WHERE id = 4")
        .forEach(lake::sql);
  }

  @BeforeEach
  void copy(@TempDir Path root) throws IOException {
    copies = root;
    Lakehouse.copy(written, copies);
    // Object stores have no such checksums, and with them no damage would reach Parquet.
    for (Path file : files("\\..*\\.crc")) {
      Files.delete(file);
    }
  }

  private List<Path> files(String name) throws IOException {
    try (Stream<Path> all = Files.walk(copies)) {
      return all.filter(file -> file.toString().contains("_delta_log/"))
          .filter(file -> file.getFileName().toString().matches(name))
          .sorted()
          .toList();
    }
  }

  private FileLog logOf(Path file) {
    return new WrittenLog(copies.resolve(copies.relativize(file).getName(0))).open();
  }

  /** Returns all that the log says of each version. */
  private Map<Long, List<Object>> read(Path file) {
    FileLog log = logOf(file);
    Map<Long, List<Object>> versions = new TreeMap<>();
    for (long version = log.oldestFrom(0); version <= log.latest(); version++) {
      List<String> keys = log.files(version).stream().map(FileActions::key).sorted().toList();
      versions.put(
          version, List.of(log.commit(version).changesRows(), log.metadata(version), keys));
    }
    return versions;
  }

  private void assertRightOrNamed(Path file, UnaryOperator<byte[]> damage) throws IOException {
    Map<Long, List<Object>> right = read(file);
    byte[] whole = Files.readAllBytes(file);
    Files.write(file, damage.apply(whole));
    try {
      assertThat(read(file)).as("seed %d, %s", SEED, file).isEqualTo(right);
    } catch (UserError e) {
      assertThat(DamagedLog.behind(e)).as("seed %d", SEED).isPresent();
      assertThat(e).hasMessageContaining(file.getFileName().toString().replace(".crc", ".json"));
    }
    Files.write(file, whole);
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private byte[] cut(byte[] whole) {
    return Arrays.copyOf(whole, random.nextInt(whole.length));
  }

  /** A disk that fails gives a run of zeros. */
  private byte[] blanked(byte[] whole) {
    byte[] bytes = whole.clone();
    int start = random.nextInt(bytes.length);
    Arrays.fill(bytes, start, Math.min(bytes.length, start + 1 + random.nextInt(64)), (byte) 0);
    return bytes;
  }

  private static List<String> lines(byte[] text) {
    return new String(text, StandardCharsets.UTF_8).lines().toList();
  }

  private static byte[] text(List<String> lines) {
    return (String.join("\n", lines) + "\n").getBytes(StandardCharsets.UTF_8);
  }

  private void cutBetweenAnyTwoLines(String name) throws IOException {
    for (Path file : files(name)) {
      for (int kept : IntStream.range(0, Files.readAllLines(file).size()).toArray()) {
        assertRightOrNamed(file, whole -> text(lines(whole).subList(0, kept)));
      }
    }
  }

  @Test
  void aFileThatIsCutBetweenTwoLinesIsNeverTakenForWhole() throws IOException {
    cutBetweenAnyTwoLines(".*\\.json");
  }

  @Test
  void withoutChecksumsSparksOwnCountsShowTheCut() throws IOException {
    Map<Long, List<Object>> right = read(copies.resolve("v2"));
    for (Path file : files(".*\\.crc")) {
      Files.delete(file);
    }

    assertThat(read(copies.resolve("v2"))).isEqualTo(right);
    cutBetweenAnyTwoLines("0+[045]\\.json");
  }

  @Test
  void anyFileMayBeCutOrGarbled() throws IOException {
    List<Path> files = files(".*\\.(json|parquet|crc)|_last_checkpoint");
    for (int round = 0; round < ROUNDS; round++) {
      assertRightOrNamed(any(files), random.nextBoolean() ? this::cut : this::blanked);
    }
  }

  @Test
  void anOddLineIsPassedOverOrNamed() throws IOException {
    List<Path> commits = files("\\d+\\.json");
    for (String odd : ODD_LINES) {
      assertRightOrNamed(
          any(commits),
          whole -> {
            List<String> lines = new ArrayList<>(lines(whole));
            lines.add(random.nextInt(lines.size() + 1), odd);
            return text(lines);
          });
    }
  }

  @Test
  void aCutCheckpointIsNamedOnceTheCommitsBeforeItHaveExpired() throws IOException {
    Path checkpoint = files("0+3\\.checkpoint\\.parquet").get(0);
    Map<Long, List<Object>> right = read(checkpoint);
    Files.write(checkpoint, cut(Files.readAllBytes(checkpoint)));

    assertThat(read(checkpoint)).isEqualTo(right);
    Files.delete(checkpoint.resolveSibling("00000000000000000000.json"));
    assertThatThrownBy(() -> logOf(checkpoint).files(5))
        .hasMessageContaining(checkpoint.getFileName().toString());
  }

  @Test
  void aCheckpointWhoseCommitIsLostIsNotTakenForTheVersionBefore() throws IOException {
    Path log = copies.resolve("v2/_delta_log");
    for (String name : List.of("00000000000000000002.json", "00000000000000000003.json")) {
      Files.delete(log.resolve(name));
    }

    assertThatThrownBy(() -> logOf(log).versionId(1))
        .hasMessageContaining("00000000000000000002.json");
  }
}
