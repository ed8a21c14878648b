package dev.cairn.platform;

import java.net.URL;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * Spark copies Hadoop's configuration for each file that it reads, and serializes it for each scan
 * and write. Two thirds of its entries are defaults of services that an embedded Spark never calls.
 */
public final class HadoopDefaults {
  private static final Set<String> UNUSED = Set.of("yarn-default.xml", "mapred-default.xml");

  private HadoopDefaults() {}

  /**
   * Keeps the defaults of YARN and MapReduce out of a configuration and its copies. Hadoop adds
   * them at the first read or write, so this has to come before. What anyone has set stays.
   */
  public static void skipUnused(Configuration hadoop) {
    hadoop.setClassLoader(
        new ClassLoader(hadoop.getClassLoader()) {
          @Override
          public @Nullable URL getResource(String name) {
            return UNUSED.contains(name) ? null : super.getResource(name);
          }
        });
  }
}
