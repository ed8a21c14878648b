package dev.cairn.cli;

import dev.cairn.catalog.TableFormats;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.HostEnvironment;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Refuses a JVM that lacks what Cairn runs on, before a missing class can stop it halfway. */
final class ClasspathCheck {
  private static final Map<String, String> ALWAYS =
      Map.of(
          "org.apache.hadoop.fs.FileSystem", "hadoop-client-api",
          "org.apache.commons.io.IOUtils", "commons-io",
          "org.apache.commons.text.StringEscapeUtils", "commons-text");
  private static final Map<String, String> BESIDE_THIN_CLIENT =
      Map.of(
          "org.apache.spark.sql.connect.SparkSession",
              "Spark, or the Spark Connect client of Spark 4",
          "org.apache.hadoop.shaded.org.apache.commons.lang3.StringUtils", "hadoop-client-runtime");

  private ClasspathCheck() {}

  static void require() {
    if (HostEnvironment.launched()) {
      return;
    }
    List<String> missing =
        Stream.of(
                ALWAYS,
                HostEnvironment.thin()
                    ? BESIDE_THIN_CLIENT
                    : TableFormats.setup().requiredClasses())
            .flatMap(needed -> needed.entrySet().stream())
            .filter(needed -> !HostEnvironment.has(needed.getKey()))
            .map(Map.Entry::getValue)
            .sorted()
            .toList();
    if (!missing.isEmpty()) {
      throw new UserError(
          ErrorCode.MISSING_LIBRARY,
          "Cairn's JVM lacks: %s. Use the cairn launcher, or add those jars to the job. The release archive has them in lib/spark."
              .formatted(String.join("; ", missing)));
    }
  }
}
