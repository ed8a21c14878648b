package dev.cairn;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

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
          "lake",
          "catalyst",
          "source",
          "view",
          "compute",
          "store",
          "publish",
          "graph",
          "run",
          "serve",
          "rewrite",
          "lineage",
          "report",
          "starter",
          "cli",
          "extension",
          "bench");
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

  @Test
  void scalaTestIsNotOnTheClassPath() {
    assertThatThrownBy(() -> Class.forName("org.scalatest.Suite"))
        .isInstanceOf(ClassNotFoundException.class);
  }
}
