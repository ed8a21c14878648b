package dev.cairn.platform;

import dev.cairn.platform.storage.Storage;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** What a table format needs of Spark and of the file systems. */
public interface FormatSetup {
  /** Returns the name of the library behind each class that a full Spark has to have. */
  Map<String, String> requiredClasses();

  /** Returns the settings for a Spark that Cairn starts. The user's own take precedence. */
  Map<String, String> applicationDefaults();

  /** Returns more of those, for a Spark that runs inside Cairn's process. */
  Map<String, String> embeddedDefaults();

  /** Adjusts the settings of a Spark that is about to start, once the user's are among them. */
  void completeApplication(Map<String, String> settings);

  /** Returns the settings of Cairn's private sessions. They take precedence over the user's. */
  Map<String, String> sessionSettings();

  /** Returns the keys of the host's settings that must not reach a private session. */
  List<String> withheldSettings();

  /** Returns the key of the setting that gives the commit of a SQL statement its metadata. */
  String commitMetadataSetting();

  /**
   * Copies into Hadoop's settings those of a Spark application that decide how files are committed.
   */
  void configureHadoop(Map<String, String> application, Configuration hadoop);

  /** Returns what the format commits through, for all paths with this one's scheme. */
  Storage.LogStore logStore(Path path, Configuration hadoop);
}
