package dev.cairn.platform;

import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;

/** What differs between a Spark whose driver is this JVM and one behind Spark Connect. */
interface Backend {
  /** Readies a private session that was just made. */
  void prepare(SparkSession session);

  /** Gives up a private session. */
  void release(SparkSession session);

  /** Makes the calling thread's jobs carry this tag, and no other tag of Cairn's. */
  void enter(SparkSession session, Optional<String> tag);

  /** Stops the running jobs that have a tag. */
  void cancel(SparkSession session, String tag);

  /** Returns how many tasks can run at once. */
  int cores(SparkSession session);

  /** Returns the settings with which this JVM reaches files. */
  Configuration hadoop();

  /**
   * Runs work that takes its settings from the thread's active session, whichever one its rows
   * have.
   */
  default void asActive(SparkSession session, Runnable work) {
    work.run();
  }
}
