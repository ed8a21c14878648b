package dev.cairn.platform;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import dev.cairn.Programs;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** cairn.jar under spark-submit, in one JVM that runs a test's commands one after another. */
final class Submitted implements AutoCloseable {
  private final Path log;
  private final Process process;
  private final ObjectOutputStream requests;
  private final ObjectInputStream replies;

  /** {@code runtime} names one of the stock Sparks, and {@code options} are spark-submit's. */
  Submitted(String runtime, Path folder, List<String> options) throws IOException {
    this(runtime, submit(runtime, options).directory(folder.toFile()));
  }

  /** The jar beside the thin client of Spark Connect, as a task of Databricks has it. */
  static Submitted thin(Path folder, String server) throws IOException {
    ProcessBuilder client =
        new ProcessBuilder(
            Runtimes.java(
                Runtimes.classPath("thin") + ":" + Runtimes.JAR, CommandServer.class.getName()));
    client
        .environment()
        .putAll(Map.of("SPARK_REMOTE", server, "DATABRICKS_RUNTIME_VERSION", "client.4"));
    return new Submitted("thin", client.directory(folder.toFile()));
  }

  private static ProcessBuilder submit(String runtime, List<String> options) throws IOException {
    List<String> command = Runtimes.sparkSubmit(runtime);
    command.addAll(options);
    command.addAll(List.of("--class", CommandServer.class.getName(), Runtimes.JAR.toString()));
    return new ProcessBuilder(command);
  }

  Submitted(String runtime, ProcessBuilder jvm) throws IOException {
    log = Files.createTempFile(Path.of("target"), runtime, ".log").toAbsolutePath();
    process = jvm.redirectError(log.toFile()).start();
    requests = new ObjectOutputStream(process.getOutputStream());
    try {
      replies = new ObjectInputStream(process.getInputStream());
    } catch (IOException e) {
      close();
      throw new AssertionError(Files.readString(log), e);
    }
  }

  Lakehouse.Outcome run(List<String> arguments) throws IOException {
    return ask("cairn", arguments);
  }

  /** Runs a command that has to succeed, and returns its JSON. */
  JsonNode cairn(List<String> arguments) throws IOException {
    return succeeded(run(arguments)).json();
  }

  /** Runs SQL in the Spark that an earlier command started, and returns sorted rows as text. */
  List<String> sql(String statement) throws IOException {
    return succeeded(ask("sql", List.of(statement))).out().lines().sorted().toList();
  }

  private static Lakehouse.Outcome succeeded(Lakehouse.Outcome outcome) {
    assertThat(outcome.status()).as("%s%n%s", outcome.err(), outcome.out()).isZero();
    return outcome;
  }

  private Lakehouse.Outcome ask(String kind, List<String> arguments) throws IOException {
    try {
      requests.writeObject(kind);
      requests.writeObject(arguments.toArray(String[]::new));
      requests.flush();
      return new Lakehouse.Outcome(
          replies.readInt(), (String) replies.readObject(), (String) replies.readObject());
    } catch (IOException | ClassNotFoundException e) {
      throw new AssertionError(Files.readString(log), e);
    }
  }

  @Override
  public void close() {
    Programs.end(process);
  }
}
