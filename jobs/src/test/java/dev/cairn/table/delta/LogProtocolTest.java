package dev.cairn.table.delta;

import static dev.cairn.table.delta.WrittenLog.PROTOCOL;
import static dev.cairn.table.delta.WrittenLog.add;
import static dev.cairn.table.delta.WrittenLog.metadata;
import static dev.cairn.table.delta.WrittenLog.needs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.error.UserError;
import dev.cairn.text.Hashes;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogProtocolTest {
  private Path root;
  private WrittenLog log;

  @BeforeEach
  void create(@TempDir Path root) {
    this.root = root;
    log = WrittenLog.created(root.resolve("table"));
  }

  private void assertRefused(String... words) {
    FileLog opened = log.open();
    assertThatThrownBy(() -> opened.versionId(opened.latest()))
        .isInstanceOf(UserError.class)
        .hasMessageContainingAll(words);
  }

  @Test
  void anUnknownReaderFeatureIsRefusedAlsoAfterLaterCommits() {
    log.commit(needs("rowHiding")).commit(add("a"));

    assertRefused("'rowHiding'", "cairn.by-name");
    assertThat(log.open().needsCatalog()).isTrue();
  }

  @Test
  void aLaterReaderVersionIsRefused() {
    log.commit("{\"protocol\":{\"minReaderVersion\":4}}");

    assertRefused("reader version 4");
  }

  @Test
  void aFeatureThatWasDroppedNoLongerCounts() {
    log.commit(needs("rowHiding")).commit(needs("typeWidening"), add("a"));

    assertThat(log.open().files(2)).hasSize(1);
    assertThat(log.open().needsCatalog()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"catalogManaged", "catalogOwned-preview"})
  void commitsThatACatalogKeepsAreNotReadByPath(String feature) {
    log.commit(needs(feature));

    assertRefused(feature, "by its name");
    assertThat(log.open().needsCatalog()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "delta.coordinatedCommits.commitCoordinator-preview",
        "delta.redirectReaderWriter-preview",
        "delta.redirectWriterOnly-preview"
      })
  void aCoordinatorOrARedirectIsNotReadByPath(String property) {
    log.commit(metadata("one", Map.of(), Map.of(property, "elsewhere")));

    assertRefused(property, "by its name");
  }

  @Test
  void aLogThatEndsBeforeItsLastCheckpointHasLostCommits() {
    log.commit(add("a")).write("_last_checkpoint", "{\"version\":10,\"size\":4}");

    assertRefused("00000000000000000010.json", "_last_checkpoint");
  }

  @Test
  void physicalNamesCountOnlyUnderColumnMapping() {
    Map<String, String> named = Map.of("delta.columnMapping.physicalName", "col-7");
    log.commit(metadata("one", named, Map.of()))
        .commit(metadata("one", named, Map.of("delta.columnMapping.mode", "name")));

    assertThat(log.open().metadata(1).columns().get(0).physical()).isEqualTo("city");
    assertThat(log.open().metadata(2).columns().get(0).physical()).isEqualTo("col-7");
  }

  @Test
  void aCollationChangesAColumnAndACommentDoesNot() {
    log.commit(metadata("one", Map.of("comment", "where"), Map.of()))
        .commit(
            metadata("one", Map.of("__COLLATIONS", Map.of("city", "spark.UTF8_LCASE")), Map.of()));

    assertThat(log.open().changesColumns(1)).isFalse();
    assertThat(log.open().changesColumns(2)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {PROTOCOL, "{\"commitInfo\":{\"operation\":\"WRITE\"}}"})
  void aTableThatIsMadeAgainHasOtherMarksWhateverItsCommitsStartWith(String first) {
    FileLog other =
        new WrittenLog(root.resolve("other"))
            .commit(PROTOCOL, metadata("two", Map.of(), Map.of()))
            .commit(first, add("a"))
            .open();
    FileLog one = log.commit(first, add("a")).open();

    assertThat(other.versionId(0)).isNotEqualTo(one.versionId(0));
    assertThat(other.versionId(1)).isNotEqualTo(one.versionId(1));
    assertThat(log.commit(add("b")).open().versionId(1)).isEqualTo(one.versionId(1));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"commitInfo\":{\"timestamp\":1735689600123}}",
        "{\"add\":{\"path\":\"part-0-5b1e7c1a-9f0d-4c55-8a31-0d6f3f6b2e19.parquet\"}}"
      })
  void aFirstLineThatIsUniqueKeepsTheStoredMark(String first) {
    assertThat(log.commit(first).open().versionId(1))
        .isEqualTo("1-" + Hashes.of(first, String.valueOf(first.length())));
  }
}
