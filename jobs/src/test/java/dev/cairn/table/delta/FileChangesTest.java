package dev.cairn.table.delta;

import static dev.cairn.table.delta.WrittenLog.add;
import static dev.cairn.table.delta.WrittenLog.file;
import static dev.cairn.table.delta.WrittenLog.operation;
import static dev.cairn.table.delta.WrittenLog.remove;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileChangesTest {
  private WrittenLog log;

  @BeforeEach
  void create(@TempDir Path root) {
    log = WrittenLog.created(root).commit(add("old"));
  }

  private FileChanges changes() {
    FileLog opened = log.open();
    return FileChanges.between(opened, 1, opened.latest()).orElseThrow();
  }

  private List<String> difference() {
    return Stream.concat(
            changes().removed().stream().map(file -> "-" + file.path()),
            changes().added().stream().map(file -> "+" + file.path()))
        .toList();
  }

  private void insertAndOptimize() {
    log.commit(add("new"))
        .commit(
            operation("OPTIMIZE"),
            file("remove", "old", 1, false),
            file("remove", "new", 1, false),
            file("add", "both", 2, false));
  }

  @Test
  void anOptimizeAddsNothingToRead() {
    insertAndOptimize();

    assertThat(difference()).containsExactly("+new");
    assertThat(changes().asDeclared()).isTrue();
  }

  @Test
  void aRestoreAcrossAnOptimizeKeepsTheInsert() {
    insertAndOptimize();
    log.commit(operation("RESTORE"), add("old"), add("new"), file("remove", "both", 2, true));

    assertThat(difference()).containsExactly("+new");
  }

  @Test
  void aLiveFileThatIsAddedAgainAndThenRemovedIsGone() {
    log.commit(add("old")).commit(remove("old"));

    assertThat(difference()).containsExactly("-old");
    assertThat(changes().asDeclared()).isFalse();
  }

  @Test
  void removingAFileThatIsNotThereDoesNotHideItsArrival() {
    log.commit(remove("new")).commit(add("new"));

    assertThat(difference()).containsExactly("+new");
  }

  @Test
  void aWriteThatClaimsToChangeNothingIsNotBelieved() {
    log.commit(operation("WRITE"), file("remove", "old", 1, false), file("add", "new", 1, false));

    assertThat(difference()).containsExactly("-old", "+new");
    assertThat(changes().asDeclared()).isFalse();
  }

  @Test
  void aFileThatIsWrittenOverCannotBeCompared() {
    log.commit(file("add", "old", 9, true));

    assertThat(FileChanges.between(log.open(), 1, 2)).isEmpty();
  }
}
