package dev.cairn.platform;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Programs;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;

/** A server in a process of its own, which is ended when this is closed. */
record Service(Process process, Path log) implements AutoCloseable {
  /** Returns once the server is {@code ready}. */
  static Service start(ProcessBuilder builder, String name, Callable<Boolean> ready)
      throws Exception {
    Path log = Path.of("target", name + ".log").toAbsolutePath();
    Service service =
        new Service(builder.redirectErrorStream(true).redirectOutput(log.toFile()).start(), log);
    try {
      await(name + " starts; see " + log, () -> ready.call() || !service.process.isAlive());
      assertThat(service.process.isAlive()).as("%s runs; see %s", name, log).isTrue();
      return service;
    } catch (Exception | AssertionError e) {
      service.close();
      throw e;
    }
  }

  /** Starts a {@link MiniCluster}, whose settings are then in {@code folder}. */
  static Service hadoop(Path folder, String kind) throws Exception {
    List<String> command =
        Runtimes.java(
            Runtimes.classPath(kind.equals("yarn") ? "yarn" : "spark-3.5")
                + ":"
                + System.getProperty("minicluster"),
            MiniCluster.class.getName());
    command.addAll(List.of(Files.createDirectories(folder).toString(), kind));
    ProcessBuilder cluster = new ProcessBuilder(command).directory(folder.toFile());
    cluster.environment().put("JAVA_HOME", System.getProperty("java.home"));
    return start(cluster, kind, () -> Files.exists(folder.resolve("core-site.xml")));
  }

  static void await(String what, Callable<Boolean> done) throws Exception {
    Instant limit = Instant.now().plusSeconds(240);
    while (!done.call()) {
      assertThat(Instant.now()).as(what).isBefore(limit);
      Thread.sleep(100);
    }
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  static boolean isListening(int port) throws IOException {
    try {
      new Socket(InetAddress.getLoopbackAddress(), port).close();
      return true;
    } catch (ConnectException e) {
      return false;
    }
  }

  @Override
  public void close() {
    Programs.end(process);
  }
}
