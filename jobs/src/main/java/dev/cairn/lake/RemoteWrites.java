package dev.cairn.lake;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.delta.storage.LogStore$;

/**
 * Writes through the LogStore that Delta uses for a file system, to be as atomic as its commits.
 */
final class RemoteWrites {
  private RemoteWrites() {}

  static void write(Path path, String text, boolean overwrite, Configuration hadoop) {
    SparkConf conf = SparkEnv.get() == null ? new SparkConf() : SparkEnv.get().conf();
    LogStore$.MODULE$
        .apply(conf, hadoop)
        .write(path, scala.Option.apply(text).iterator(), overwrite, hadoop);
  }
}
