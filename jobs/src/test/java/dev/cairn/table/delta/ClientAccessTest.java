package dev.cairn.table.delta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Reach;
import dev.cairn.Shop;
import dev.cairn.Till;
import dev.cairn.catalog.Warehouse;
import dev.cairn.config.Settings;
import dev.cairn.model.TableName;
import dev.cairn.table.Version;
import dev.cairn.table.VersionedTable;
import java.io.IOException;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.delta.DeltaLog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import scala.Tuple2;

class ClientAccessTest {
  @TempDir private Path root;

  private <T> T opened(Reach reach, String name, Function<VersionedTable, T> use) {
    Optional<String> folder = Optional.of(root.resolve("warehouse").toString());
    try (Warehouse warehouse =
        Lakehouse.store(Settings.load(Optional.empty(), reach.settings()), folder).warehouse()) {
      return use.apply(
          warehouse
              .catalog()
              .find(TableName.parse(name).orElseThrow())
              .orElseThrow()
              .table()
              .orElseThrow());
    }
  }

  private List<String> ids(Reach reach) {
    return opened(
        reach,
        "s.sales",
        table -> {
          assertThat(table.listing().isPresent()).isEqualTo(reach == Reach.CLIENT);
          return table.versions().map(table::idOf).toList();
        });
  }

  @Test
  void versionsHaveTheIdsThatQueriesGiveThem() throws IOException {
    Lakehouse lake = Till.open(root);
    Path log = lake.warehouse().resolve("s/sales/_delta_log");
    for (int version = 1; version < 20; version++) {
      Path commit = log.resolve("%020d.json".formatted(version));
      Files.writeString(
          commit, "{\"commitInfo\":{\"timestamp\":1,\"operation\":\"VACUUM END\"}}\n");
      // An object store gives whole seconds, and a clock can go back.
      Files.setLastModifiedTime(
          commit, FileTime.fromMillis(4_000_000_000_000L + version % 13 / 6 * 1000L));
    }
    assertThat(ids(Reach.CLIENT)).hasSize(20).isEqualTo(ids(Reach.QUERIES));

    lake.sql("ALTER TABLE @s.sales SET TBLPROPERTIES (delta.enableInCommitTimestamps = true)");
    lake.sql("DELETE FROM @s.sales WHERE amount = 1");
    assertThat(ids(Reach.CLIENT)).hasSize(22).isEqualTo(ids(Reach.QUERIES));
  }

  @Test
  void eitherWayGoesOnFromTheOtherAndAnIdleRunStartsNoJob() throws Exception {
    Lakehouse lake = Shop.open(root);
    lake.always("--set", "cairn.by-name=true", "--set", "cairn.compute.method=rows");
    Shop.define(lake, "revenue", "", "");
    lake.materialize();
    lake.sql("UPDATE @shop.customers SET channel = 'post' WHERE customer_id = 1");
    assertThat(lake.materialize())
        .isNotEmpty()
        .allMatch(work -> work.endsWith("dimension_changed"));

    AtomicInteger jobs = new AtomicInteger();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onJobStart(SparkListenerJobStart job) {
            jobs.incrementAndGet();
          }
        };
    var context = Lakehouse.spark().sparkContext();
    DeltaLog.clearCache();
    context.listenerBus().waitUntilEmpty();
    context.addSparkListener(listener);
    assertThat(lake.materialize()).isEmpty();
    context.listenerBus().waitUntilEmpty();
    context.removeSparkListener(listener);
    assertThat(jobs).hasValue(0);

    lake.sql("UPDATE @shop.customers SET channel = 'fax' WHERE customer_id = 2");
    assertThat(lake.materialize("--set", "cairn.compute.tuned=false"))
        .isNotEmpty()
        .allMatch(work -> work.endsWith("dimension_changed"));
    Shop.order(lake, "02-01", 5);
    assertThat(lake.materialize()).containsExactly("02-01 source_changed");
    lake.verify();
  }

  @Test
  void itHasTheCredentialsThatTheCatalogGivesForOneTable() throws Exception {
    Lakehouse lake = Till.open(root);
    Configuration hadoop = Lakehouse.spark().sparkContext().hadoopConfiguration();
    hadoop.set("fs.vault.impl", Vault.class.getName());
    hadoop.set("fs.vault.impl.disable.cache", "true");
    String folder = lake.warehouse().resolve("s/sales").toString();
    lake.sql("CREATE TABLE default.vaulted USING delta LOCATION '%s'".formatted(folder));
    var catalog = Lakehouse.spark().sharedState().externalCatalog();
    try {
      CatalogTable table = catalog.getTable("default", "vaulted");
      CatalogStorageFormat old = table.storage();
      catalog.alterTable(
          table.withNewStorage(
              scala.Option.apply(URI.create("vault://bucket" + folder)),
              old.inputFormat(),
              old.outputFormat(),
              false,
              old.serde(),
              old.properties().$plus(new Tuple2<>(Vault.TOKEN, "given"))));
      lake.sql("INSERT INTO @s.sales VALUES (DATE '2025-03-01', 'south', 'cy@mail', 7)");

      try (Warehouse warehouse =
          Lakehouse.store(Settings.load(Optional.empty(), Map.of()), Optional.empty())
              .warehouse()) {
        VersionedTable found =
            warehouse
                .catalog()
                .find(new TableName(List.of("default", "vaulted")))
                .orElseThrow()
                .table()
                .orElseThrow();
        assertThat(found.files()).isEmpty();
        assertThat(found.listing()).isPresent();
        List<Row> came =
            found
                .changeSince(new Version(0))
                .read(sides -> sides.after().select("amount").collectAsList());
        assertThat(came).map(Row::toString).containsExactly("[7]");
      }
    } finally {
      catalog.dropTable("default", "vaulted", true, false);
    }
  }

  /** The local disk, for whoever has a token. */
  public static final class Vault extends RawLocalFileSystem {
    static final String TOKEN = "fs.vault.token";

    @Override
    public void initialize(URI uri, Configuration hadoop) throws IOException {
      if (hadoop.get(TOKEN) == null) {
        throw new AccessDeniedException(uri.toString());
      }
      super.initialize(uri, hadoop);
    }

    @Override
    public URI getUri() {
      return URI.create("vault://bucket");
    }

    @Override
    public FileStatus getFileStatus(org.apache.hadoop.fs.Path path) throws IOException {
      FileStatus local = super.getFileStatus(path);
      return new FileStatus(
          local.getLen(),
          local.isDirectory(),
          1,
          local.getBlockSize(),
          local.getModificationTime(),
          makeQualified(path));
    }
  }
}
