package dev.cairn.platform;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.junit.jupiter.api.Test;

class HadoopDefaultsTest {
  @Test
  void aCopyLacksOnlyTheDefaultsOfYarnAndMapReduce() {
    Configuration hadoop = new Configuration();
    HadoopDefaults.skipUnused(hadoop);
    hadoop.set("mapreduce.job.name", "set by a user");
    hadoop.reloadConfiguration();
    JobConf copy = new JobConf(hadoop);
    JobConf stock = new JobConf();

    for (String key : new String[] {"yarn.resourcemanager.hostname", "mapreduce.job.maps"}) {
      assertNotNull(stock.get(key));
      assertNull(copy.get(key));
    }
    assertEquals("set by a user", copy.get("mapreduce.job.name"));
    assertEquals("4096", copy.get("io.file.buffer.size"));
  }
}
