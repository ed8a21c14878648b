package dev.cairn.cli;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.Properties;
import picocli.CommandLine;

/** What {@code --version} prints. */
public final class BuildVersion implements CommandLine.IVersionProvider {
  @Override
  public String[] getVersion() {
    return new String[] {"Cairn " + build()};
  }

  /** Returns the version and, if it was built in a git checkout, the commit. */
  static String build() {
    Properties git = new Properties();
    try (InputStream in = BuildVersion.class.getResourceAsStream("/dev/cairn/git.properties")) {
      if (in != null) {
        git.load(in);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String version =
        Objects.requireNonNullElse(
            Main.class.getPackage().getImplementationVersion(), "unpackaged");
    String commit = git.getProperty("git.commit.id.abbrev", "");
    return commit.isEmpty()
        ? version
        : "%s (commit %s%s)"
            .formatted(
                version,
                commit,
                Boolean.parseBoolean(git.getProperty("git.dirty")) ? ", modified" : "");
  }
}
