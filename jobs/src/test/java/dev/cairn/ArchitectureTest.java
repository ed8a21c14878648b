package dev.cairn;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.cairn.error.ErrorCode;
import dev.cairn.source.SnapshotStore;
import dev.cairn.store.Lease;
import dev.cairn.store.TableWriter;
import dev.cairn.table.TableEditor;
import dev.cairn.table.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rules that {@code docs/architecture.md} states. */
class ArchitectureTest {
  private static final List<String> ORDER =
      List.of(
          "error",
          "text",
          "time",
          "aggregate",
          "model",
          "definitions",
          "resolve",
          "plan",
          "config",
          "catalyst",
          "platform",
          "table",
          "catalog",
          "bigquery",
          "loader",
          "source",
          "view",
          "compute",
          "store",
          "publish",
          "graph",
          "freshness",
          "refresh",
          "erasure",
          "check",
          "answer",
          "rewrite",
          "audit",
          "lineage",
          "report",
          "starter",
          "api",
          "cli",
          "extension");
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.cairn");

  private static String[] packages(List<String> names) {
    return names.stream().map(name -> "dev.cairn." + name + "..").toArray(String[]::new);
  }

  @Test
  void noPackageImportsALaterOne() {
    noClasses().should().resideOutsideOfPackages(packages(ORDER)).check(CLASSES);
    for (int i = 1; i < ORDER.size(); i++) {
      noClasses()
          .that()
          .resideInAnyPackage(packages(ORDER.subList(0, i)))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packages(ORDER.subList(i, ORDER.size())))
          .check(CLASSES);
    }
  }

  /**
   * The exceptions are the list of formats, the words that definitions may use, and the help's
   * first line.
   */
  @Test
  void onlyItsOwnPackageNamesDelta() throws IOException {
    List<String> naming = new ArrayList<>();
    for (String module : List.of("common", "jobs")) {
      try (Stream<Path> files = Files.walk(Path.of("..", module, "src", "main", "java"))) {
        for (Path file :
            files
                .filter(Files::isRegularFile)
                .filter(path -> !path.getParent().endsWith("table/delta"))
                .toList()) {
          if (Files.readString(file).toLowerCase(Locale.ROOT).contains("delta")) {
            naming.add(file.getFileName().toString());
          }
        }
      }
    }
    assertThat(naming).containsExactlyInAnyOrder("TableFormats.java", "Origin.java", "Main.java");
  }

  @Test
  void versionsAreOpaqueOutsideTheFormats() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.cairn.table..")
        .should()
        .callMethod(Version.class, "number")
        .orShould()
        .callConstructor(Version.class, long.class)
        .check(CLASSES);
  }

  @Test
  void whatJudgesFreshnessOrAnswersTakesNoLockAndWritesNoTable() {
    noClasses()
        .that()
        .resideInAnyPackage(
            packages(List.of("freshness", "check", "answer", "rewrite", "audit", "report")))
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Lease.class, TableWriter.class, TableEditor.class)
        .orShould()
        .dependOnClassesThat()
        .resideInAPackage("dev.cairn.refresh..")
        .orShould()
        .accessTargetWhere(
            DescribedPredicate.describe(
                "opens the sources' records for writing",
                access ->
                    access.getTargetOwner().isEquivalentTo(SnapshotStore.class)
                        && access.getName().equals("writable")))
        .check(CLASSES);
  }

  @Test
  void theManualListsEveryErrorCodeWithItsExitStatus() throws IOException {
    List<String> listed =
        Pattern.compile("(?m)^\\| `([A-Z_]+)` \\| (\\d) \\|")
            .matcher(Files.readString(Path.of("..", "docs", "errors.md")))
            .results()
            .map(row -> row.group(1) + " " + row.group(2))
            .toList();
    assertThat(listed)
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(ErrorCode.values()).map(code -> code + " " + code.kind().status()).toList());
  }
}
