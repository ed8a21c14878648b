package dev.cairn.platform;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.LocalPostgres;
import dev.cairn.Programs;
import dev.cairn.config.Settings;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;

/** What the jar brings with it. */
class JarIT {

  @Test
  void theJarHoldsNoClassThatASparkHas() throws IOException {
    for (String runtime : List.of("spark-3.5", "hive", "spark-4.1")) {
      try (JarFile jar = new JarFile(Runtimes.JAR.toFile());
          URLClassLoader spark = Links.loader(Runtimes.classPath(runtime))) {
        assertThat(
                jar.stream()
                    .map(JarEntry::getName)
                    // Annotations do no harm twice.
                    .filter(name -> name.endsWith(".class") && !name.startsWith("org/jspecify/"))
                    .filter(name -> spark.findResource(name) != null))
            .as(runtime)
            .isEmpty();
      }
    }
  }

  @Test
  void theJarsJdbcDriversWork() throws Exception {
    try (URLClassLoader jar = Links.loader(Runtimes.JAR.toString());
        var postgres = new LocalPostgres()) {
      for (String url : List.of("jdbc:h2:mem:", postgres.url() + "?user=postgres")) {
        List<String> products = new ArrayList<>();
        for (Driver driver : ServiceLoader.load(Driver.class, jar)) {
          try (Connection connection = driver.connect(url, new Properties())) {
            if (connection != null) {
              products.add(connection.getMetaData().getDatabaseProductName());
            }
          }
        }
        assertThat(products)
            .singleElement()
            .asString()
            .isEqualToIgnoringCase(url.split(":", -1)[1]);
      }
    }
  }

  @Test
  void theJarsRelocatedOpenLineageClientFindsItsTransports() throws Exception {
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader jar = Links.loader(Runtimes.classPath("spark-3.5") + ":" + Runtimes.JAR)) {
      Thread.currentThread().setContextClassLoader(jar);
      Class<?> settings = jar.loadClass(Settings.class.getName());
      Object http =
          settings
              .getMethod("load", Optional.class, Map.class)
              .invoke(
                  null,
                  Optional.empty(),
                  Map.of(
                      "cairn.openlineage.type",
                      "http",
                      "cairn.openlineage.url",
                      "http://127.0.0.1",
                      "cairn.openlineage.auth.type",
                      "api_key",
                      "cairn.openlineage.auth.apiKey",
                      "key"));
      List<String> warnings = new ArrayList<>();
      Consumer<String> warn = warnings::add;
      ((AutoCloseable)
              jar.loadClass("dev.cairn.lineage.Lineage")
                  .getConstructor(settings, Consumer.class)
                  .newInstance(http, warn))
          .close();
      assertThat(warnings).isEmpty();
    } finally {
      Thread.currentThread().setContextClassLoader(before);
    }
  }

  @Test
  void aSparkWithoutHadoopAndDeltaIsToldWhatItLacks() throws Exception {
    Lakehouse.Outcome outcome =
        Programs.run(
            new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-jar",
                Runtimes.JAR.toString(),
                "status"));
    assertThat(outcome.status()).isNotZero();
    assertThat(outcome.err()).contains("Cairn's JVM lacks", "hadoop-client-api");
  }
}
