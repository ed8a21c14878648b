package dev.cairn.platform;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The built jar, and the stock Sparks that the {@code runtimes} modules resolve. */
final class Runtimes {
  static final Path PROJECT = Path.of("..").toAbsolutePath().normalize();
  static final Path JAR = PROJECT.resolve("jobs/target/cairn.jar");

  /** Options of spark-submit for a few rows, on loopback. */
  static final List<String> SMALL =
      List.of(
          "--conf=spark.ui.enabled=false",
          "--conf=spark.driver.host=127.0.0.1",
          "--conf=spark.driver.bindAddress=127.0.0.1",
          "--conf=spark.sql.shuffle.partitions=2",
          "--conf=spark.sql.maxPlanStringLength=2000",
          "--conf=spark.sql.ui.explainMode=simple",
          "--conf=spark.databricks.delta.snapshotPartitions=1");

  /** For a test that is not about generated code, which takes a quarter of the time. */
  static final List<String> INTERPRETED =
      List.of(
          "--conf=spark.sql.codegen.wholeStage=false",
          "--conf=spark.sql.codegen.factoryMode=NO_CODEGEN");

  private Runtimes() {}

  static String classPath(String runtime) throws IOException {
    return Files.readString(
        PROJECT.resolve("jobs/runtimes/" + runtime + "/target/spark.classpath"));
  }

  /** Returns what Spark's own spark-submit script would run, with the tests' classes at hand. */
  static List<String> sparkSubmit(String runtime) throws IOException {
    List<String> command = java(classPath(runtime), "org.apache.spark.deploy.SparkSubmit");
    command.addAll(SMALL);
    return command;
  }

  static List<String> java(String classPath, String main) {
    return new ArrayList<>(
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "@" + PROJECT.resolve("conf/jvm.options"),
            "-Xmx2g",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote",
            "-Dlog4j2.configurationFile="
                + PROJECT.resolve("jobs/src/main/resources/dev/cairn/log4j2.properties"),
            "-cp",
            classPath + ":" + PROJECT.resolve("jobs/target/test-classes"),
            main));
  }
}
