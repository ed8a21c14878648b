package dev.cairn.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import dev.cairn.text.Json;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles the examples of {@code docs/java.md} as one method, and runs it. */
class ManualExamplesTest {
  @Test
  void theyBuildTablesAndAnswer(@TempDir Path root) throws Exception {
    Lakehouse lake = Shop.open(root);
    Shop.define(lake, "revenue, orders", "", "");
    Map<Boolean, String> parts =
        Pattern.compile("```java\\R(.*?)```", Pattern.DOTALL)
            .matcher(Files.readString(Path.of("../docs/java.md")))
            .results()
            .flatMap(block -> block.group(1).lines())
            .collect(
                Collectors.partitioningBy(
                    line -> line.startsWith("import "), Collectors.joining("\n")));
    Path source =
        Files.writeString(
            root.resolve("Example.java"),
            "%s public class Example { public static void run(%s spark, java.io.PrintStream out) { %s } }"
                .formatted(
                    parts.get(true),
                    SparkSession.class.getName(),
                    parts
                        .get(false)
                        .replace("System.out", "out")
                        .replace("\"definitions\"", Json.write(lake.definitions().toString()))
                        .replace("\"warehouse\"", Json.write(lake.warehouse().toString()))));
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", source.toString()))
        .isZero();

    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {root.toUri().toURL()})) {
      loader
          .loadClass("Example")
          .getMethod("run", SparkSession.class, PrintStream.class)
          .invoke(null, lake.spark(), new PrintStream(printed, true, StandardCharsets.UTF_8));
    }

    assertThat(printed.toString(StandardCharsets.UTF_8).lines())
        .satisfiesExactly(
            written -> assertThat(written).contains("cairn.sales="),
            orders ->
                assertThat(orders)
                    .isEqualTo(lake.rows("SELECT count(order_id) FROM @shop.orders").toString()),
            error -> assertThat(error).startsWith("INVALID_QUERY: ").contains("revenue"));
    assertThat(lake.rows("SELECT max(metric_time) <= '2025-01-31' FROM @cairn.sales"))
        .containsExactly("[true]");
  }
}
