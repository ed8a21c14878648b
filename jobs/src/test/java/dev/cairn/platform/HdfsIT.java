package dev.cairn.platform;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables on HDFS, which is the default file system. */
@Tag("platforms")
class HdfsIT {
  @Test
  void theMainJobRunsAndNamesANameNodeThatIsGone(@TempDir Path root) throws Exception {
    Lakehouse lake = Shop.open(root);
    MainJob.define(lake);
    Path hadoop = root.resolve("hadoop");
    Cluster cluster =
        new Cluster(
            lake,
            "spark-3.5",
            List.of("--master=local[2]"),
            Map.of("HADOOP_CONF_DIR", hadoop.toString()),
            "/lake");
    try (Service unused = Service.hadoop(hadoop, "hdfs")) {
      MainJob.run(cluster);
    }
    Lakehouse.Outcome gone = cluster.run("materialize", "--all");
    assertThat(gone.status()).isOne();
    assertThat(gone.json().findValue("code").asText()).isEqualTo("UNREACHABLE");
    assertThat(gone.err()).contains("/lake", "localhost:").doesNotContain("\n\tat ");
  }
}
