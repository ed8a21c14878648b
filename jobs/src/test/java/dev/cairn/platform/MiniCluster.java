package dev.cairn.platform;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/**
 * HDFS, and YARN if it is asked for, on loopback. Once they are up it writes {@code core-site.xml}
 * in the folder that it is given. It ends when its input does.
 */
public final class MiniCluster {
  private MiniCluster() {}

  public static void main(String[] arguments) throws Exception {
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              failure.printStackTrace();
              System.exit(1);
            });
    Path folder = Path.of(arguments[0]);
    Configuration site = new Configuration(false);
    MiniDFSCluster hdfs =
        new MiniDFSCluster.Builder(new Configuration(), folder.resolve("hdfs").toFile()).build();
    hdfs.waitActive();
    site.set("fs.defaultFS", hdfs.getURI().toString());
    if (arguments[1].equals("yarn")) {
      Configuration yarn = startYarn(hdfs.getURI().toString());
      Stream.of(
              YarnConfiguration.RM_ADDRESS,
              YarnConfiguration.RM_SCHEDULER_ADDRESS,
              YarnConfiguration.RM_WEBAPP_ADDRESS)
          .forEach(key -> site.set(key, yarn.get(key)));
    }
    try (OutputStream out = Files.newOutputStream(folder.resolve("draft"))) {
      site.writeXml(out);
    }
    Files.copy(folder.resolve("draft"), folder.resolve("yarn-site.xml"));
    Files.move(
        folder.resolve("draft"), folder.resolve("core-site.xml"), StandardCopyOption.ATOMIC_MOVE);
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }

  private static Configuration startYarn(String files) throws Exception {
    YarnConfiguration settings = new YarnConfiguration();
    Map.of(
            "fs.defaultFS", files,
            "yarn.resourcemanager.bind-host", "127.0.0.1",
            "yarn.nodemanager.bind-host", "127.0.0.1",
            "yarn.nodemanager.disk-health-checker.enable", "false",
            "yarn.nodemanager.pmem-check-enabled", "false",
            "yarn.nodemanager.vmem-check-enabled", "false",
            "yarn.minicluster.yarn.nodemanager.resource.memory-mb", "12288",
            "yarn.scheduler.capacity.root.queues", "default",
            "yarn.scheduler.capacity.root.default.capacity", "100",
            "yarn.scheduler.capacity.maximum-am-resource-percent", "1")
        .forEach(settings::set);
    MiniYARNCluster yarn = new MiniYARNCluster("yarn", 1, 1, 1);
    yarn.init(settings);
    yarn.start();
    if (!yarn.waitForNodeManagersToConnect(60_000)) {
      throw new IllegalStateException("YARN has no node");
    }
    return yarn.getConfig();
  }
}
