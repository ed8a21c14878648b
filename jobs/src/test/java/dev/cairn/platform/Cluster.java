package dev.cairn.platform;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Programs;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * How to submit jobs that keep their tables in some service.
 *
 * @param runtime one of the stock Sparks
 * @param options those of spark-submit
 * @param warehouse the URI of the tables' folder
 */
record Cluster(
    Lakehouse lake,
    String runtime,
    List<String> options,
    Map<String, String> environment,
    String warehouse) {
  /** Returns a spark-submit that lacks only its jar, and what follows that. */
  ProcessBuilder submit(String... more) throws IOException {
    String settings =
        environment.containsKey("HADOOP_CONF_DIR") ? environment.get("HADOOP_CONF_DIR") + ":" : "";
    List<String> command =
        Runtimes.java(
            settings + Runtimes.classPath(runtime), "org.apache.spark.deploy.SparkSubmit");
    Stream.of(Runtimes.SMALL, Runtimes.INTERPRETED, options, List.of(more))
        .forEach(command::addAll);
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(lake.warehouse().getParent().toFile());
    builder.environment().putAll(environment);
    return builder;
  }

  /** Starts a driver that takes one command after another. */
  Submitted driver() throws IOException {
    return new Submitted(
        runtime, submit("--class", CommandServer.class.getName(), Runtimes.JAR.toString()));
  }

  /** Runs one command as a scheduler does, in a process of its own. */
  Lakehouse.Outcome run(String... command) throws IOException, InterruptedException {
    ProcessBuilder job = submit(Runtimes.JAR.toString());
    job.command().addAll(arguments(command));
    return Programs.run(job);
  }

  List<String> arguments(String... command) {
    return Stream.concat(
            Stream.of(command),
            Stream.of(
                "--definitions=" + lake.definitions(), "--warehouse=" + warehouse, "--format=json"))
        .toList();
  }

  /** Runs SQL in which {@code @schema.table} is a table of the service. */
  List<String> sql(Submitted driver, String statement) throws IOException {
    return driver.sql(statement.replaceAll("@(\\w+)\\.(\\w+)", "delta.`" + warehouse + "/$1/$2`"));
  }

  /** Copies the shop's tables to the service. */
  void load(Submitted driver) throws IOException {
    assertThat(driver.run(arguments("plan", "--all")).err()).contains("no such table");
    for (String table : List.of("orders", "customers")) {
      sql(
          driver,
          "CREATE TABLE @shop.%s USING delta AS SELECT * FROM delta.`file:%s`"
              .formatted(table, lake.warehouse().resolve("shop/" + table)));
    }
  }
}
