package dev.cairn.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.catalog.CommitMetadata;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.ViewDependencies;
import dev.cairn.platform.storage.ChecksummedJson;
import dev.cairn.platform.storage.DamagedFile;
import dev.cairn.table.Version;
import dev.cairn.text.Json;
import dev.cairn.time.DaySet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Damages Cairn's state files at random. {@code -Dseed=N} tries other damage. */
class StateFuzzTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int TRIES = 1500;
  private static final Path RELEASED = Path.of("src/test/formats");
  private static final List<String> PIECES =
      List.of(
          "null",
          "\"\"",
          "{}",
          "[]",
          "[null]",
          ",",
          "..",
          "-",
          "+",
          "9",
          "1e999",
          "\"",
          "\0",
          "+999999999-12-31",
          "[".repeat(2000));

  /** {@code text} is as a release without checksums wrote it. */
  record Sample(Class<? extends Record> type, String text) {
    @Override
    public String toString() {
      return type.getSimpleName();
    }
  }

  static Stream<Sample> samples() throws Exception {
    String copy = released("sales.json");
    Ledger ledger = ChecksummedJson.read("copy", copy, StoredTable.Copy.class).ledger();
    return Stream.of(
        new Sample(StoredTable.Copy.class, copy),
        new Sample(
            CommitMetadata.class,
            Json.write(new CommitMetadata(1, "id", new Version(3), ledger, "TRUE", null))),
        new Sample(ViewDependencies.class, released("dependence.json")),
        new Sample(hidden("publish.MirrorRegistry$Content"), released("mirrors.json")),
        new Sample(
            hidden("source.DayFingerprints"),
            "{\"parts\":{\"/a.csv\":{\"stamp\":\"1\",\"days\":{\"2025-03-01\":\"2/77\"}}}}"),
        new Sample(
            Lock.Claim.class,
            "{\"holder\":\"a\",\"run\":\"r\",\"epoch\":1,\"since\":1,\"expires\":9,\"clean\":true}"),
        new Sample(
            CatalogView.Written.class, "{\"properties\":{\"a\":\"b\"},\"sql\":\"SELECT 1\"}"),
        new Sample(
            StateFile.Manifest.class,
            "{\"files\":{\"a.parquet\":{\"size\":1,\"modified\":2,\"crc\":\"3f\"}}}"));
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aFileWithAChecksumReadsAsItWasWrittenOrIsNamed(Sample sample) {
    Record written = read(sample, sample.text()).orElseThrow();
    Random random = new Random(SEED);
    for (int i = 0; i < TRIES; i++) {
      String text = damage(ChecksummedJson.write(written), random);
      Record found = read(sample, text).orElse(written);
      // A text that has lost the key itself is one without a checksum.
      if (text.contains(",\"checksum\":\"")) {
        assertThat(found).as("seed %d: %s", SEED, text).isEqualTo(written);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aFileWithoutAChecksumReadsAsSomethingWholeOrIsNamed(Sample sample) {
    Random random = new Random(SEED);
    for (int i = 0; i < TRIES; i++) {
      String text = damage(sample.text(), random);
      read(sample, text)
          .ifPresent(
              found ->
                  assertThat(read(sample, ChecksummedJson.write(found)))
                      .as("seed %d: %s", SEED, text)
                      .contains(found));
    }
  }

  @ParameterizedTest
  @MethodSource("samples")
  void noFileThatIsCutIsRead(Sample sample) {
    for (int length = 0; length < sample.text().length(); length++) {
      assertThat(read(sample, sample.text().substring(0, length))).isEmpty();
    }
  }

  @Test
  void damagedDaysReadAsDaysOrNameTheirFile() {
    Sample sample = new Sample(Ledger.Column.class, "");
    Random random = new Random(SEED);
    for (int i = 0; i < TRIES; i++) {
      String days = damage("0001-01-01..2024-12-31,2025-02-03,2025-03-01..9999-12-31", random);
      read(sample, "{\"hash\":\"h\",\"absent\":" + Json.write(days) + "}")
          .map(column -> ((Ledger.Column) column).absent())
          .ifPresent(
              found -> {
                assertThat(DaySet.parse(found.format()))
                    .as("seed %d: %s", SEED, days)
                    .isEqualTo(found);
                assertThat(found.complement().complement()).isEqualTo(found);
              });
    }
  }

  private static Optional<Record> read(Sample sample, String text) {
    try {
      return Optional.of(ChecksummedJson.read("state.json", text, sample.type()));
    } catch (DamagedFile e) {
      assertThat(e).hasMessageStartingWith("state.json ");
      return Optional.empty();
    }
  }

  private static String damage(String text, Random random) {
    int from = random.nextInt(text.length());
    int to = Math.min(text.length(), from + random.nextInt(random.nextBoolean() ? 2 : 30));
    String instead =
        switch (random.nextInt(4)) {
          case 0 -> "";
          case 1 -> String.valueOf((char) (' ' + random.nextInt(95)));
          case 2 -> text.substring(from, to).repeat(2);
          default -> PIECES.get(random.nextInt(PIECES.size()));
        };
    return text.substring(0, from) + instead + text.substring(to);
  }

  private static String released(String name) throws IOException {
    try (Stream<Path> files = Files.walk(RELEASED)) {
      return Files.readString(
              files.filter(file -> file.endsWith(name)).sorted().findFirst().orElseThrow())
          .strip();
    }
  }

  private static Class<? extends Record> hidden(String name) throws ClassNotFoundException {
    return Class.forName("dev.cairn." + name).asSubclass(Record.class);
  }
}
