package dev.cairn;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;

/** An empty PostgreSQL on loopback, from the installation that {@code pg_config} names. */
public final class LocalPostgres implements AutoCloseable {
  private final Path programs =
      Path.of(Programs.output(new ProcessBuilder("pg_config", "--bindir")).strip());
  private final Path folder = Files.createTempDirectory("postgres");
  private final int port;

  public LocalPostgres() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx-wx-wx"));
    run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-sync");
    run("pg_ctl", "start", "--log=log", "--options=-F -h 127.0.0.1 -k '' -p " + port);
  }

  public String url() {
    return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url(), "postgres", "");
  }

  /** PostgreSQL refuses to run as root. */
  private void run(String program, String... arguments) {
    List<String> command = new ArrayList<>();
    if (System.getProperty("user.name").equals("root")) {
      command.addAll(List.of("runuser", "--user=nobody", "--"));
    }
    command.addAll(List.of(programs.resolve(program).toString(), "--pgdata=data"));
    command.addAll(List.of(arguments));
    Programs.output(new ProcessBuilder(command).directory(folder.toFile()));
  }

  @Override
  public void close() throws IOException {
    run("pg_ctl", "stop", "--mode=immediate");
    FileUtils.deleteDirectory(folder.toFile());
  }
}
