package dev.cairn.table.delta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.platform.storage.Storage;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogStoresTest {
  @ParameterizedTest
  @CsvSource({
    "hdfs://name/t, spark.app.name, x, true",
    "abfss://c@account/t, spark.app.name, x, true",
    "s3://bucket/t, spark.app.name, x, false",
    "s3://bucket/t, spark.delta.logStore.s3.impl, io.delta.storage.S3DynamoDBLogStore, true",
    "s3://bucket/t, spark.delta.logStore.s3a.impl, io.delta.storage.S3DynamoDBLogStore, false",
    "s3a://bucket/t, spark.delta.logStore.class, io.delta.storage.S3DynamoDBLogStore, true",
    "s3a://bucket/t, delta.logStore.s3a.impl, com.example.ConditionalPutLogStore, true",
    "s3a://bucket/t, spark.delta.logStore.s3a.impl, io.delta.storage.HDFSLogStore, false",
    "s3n://bucket/t, spark.delta.logStore.class, org.apache.spark.sql.delta.storage.S3SingleDriverLogStore, false",
  })
  void onlyAStoreForSeveralWritersMakesS3Safe(String path, String key, String store, boolean safe) {
    Configuration hadoop = new Configuration(false);
    LogStores.choose(Map.of(key, store), hadoop);
    assertThat(
            LogStores.excludesRivals(
                new Path(path),
                new Storage(() -> hadoop, Storage.BarePaths.ASK_HADOOP, DeltaLogStore::new)))
        .isEqualTo(safe);
  }
}
