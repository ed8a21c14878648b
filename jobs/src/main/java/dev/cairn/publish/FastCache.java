package dev.cairn.publish;

import static java.util.stream.Collectors.joining;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Position;
import dev.cairn.model.TableName;
import dev.cairn.store.Store;
import dev.cairn.store.StoredTable;
import dev.cairn.table.VersionedTable;
import java.net.URI;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The database of FAST_CACHE destinations. Reading it takes neither Spark nor the mirrored table's
 * data files.
 */
public final class FastCache {
  private static final String EMBEDDED = "embedded";
  private static final String SERVER = "server";

  private final Store store;
  private final Map<String, String> settings;

  public FastCache(Store store) {
    this.store = store;
    this.settings = store.warehouse().settings().section("fast-cache");
  }

  /**
   * Reads the mirror of a table, if no row has changed since that was written. Values are the
   * objects that Spark would collect, with java.time for times. There is no answer if the mirror is
   * absent, behind, busy or out of reach, or if it lacks a column or holds it only as text.
   */
  public Optional<List<List<@Nullable Object>>> read(StoredTable table, CacheQuery lookup) {
    VersionedTable versioned = table.table();
    return read(
        table.name(),
        stamp ->
            stamp
                .versionIn(table)
                .filter(
                    version ->
                        versioned.commitsAfter(version).stream()
                            .noneMatch(
                                commit -> commit.changesRows() || versioned.changesColumns(commit)))
                .isPresent(),
        lookup);
  }

  private Optional<List<List<@Nullable Object>>> read(
      TableName table, Predicate<MirrorVersion> current, CacheQuery lookup) {
    if (obstacle(table).isPresent()) {
      return Optional.empty();
    }
    try {
      CacheDatabase database = database(address(), table);
      return database
          .<Optional<List<List<@Nullable Object>>>>read(
              (connection, label) ->
                  label.stamp().cairn() == MirrorVersion.FORMAT
                          && current.test(label.stamp())
                          && serves(label, lookup)
                      ? Optional.of(select(connection, database, label, lookup))
                      : Optional.empty())
          .flatMap(rows -> rows);
    } catch (SQLException | UserError e) {
      LoggerFactory.getLogger(FastCache.class)
          .info(
              "The fast cache does not answer for {}: {}",
              table,
              store.warehouse().settings().secrets().redact(e.toString()));
      return Optional.empty();
    }
  }

  private static boolean serves(CacheMetadata label, CacheQuery lookup) {
    return Stream.concat(
                lookup.columns().stream(), lookup.order().stream().map(CacheQuery.Order::column))
            .allMatch(
                name -> label.column(name).filter(column -> column.kind().exact()).isPresent())
        && lookup.days().stream()
            .allMatch(
                days ->
                    label.column(days.column()).filter(time -> time.kind().isTime()).isPresent());
  }

  private List<List<@Nullable Object>> select(
      Connection connection, CacheDatabase database, CacheMetadata label, CacheQuery lookup)
      throws SQLException {
    List<CacheColumn> columns =
        lookup.columns().stream().map(name -> label.column(name).orElseThrow()).toList();
    Optional<DayBounds> bounds =
        lookup
            .days()
            .map(
                days ->
                    new DayBounds(
                        label.column(days.column()).orElseThrow(),
                        days.range(),
                        store.warehouse().zone()));
    String order =
        lookup.order().stream().map(key -> sql(key, database, label)).collect(joining(", "));
    String sql =
        columns.stream().map(CacheColumn::sql).collect(joining(", ", "SELECT ", " FROM "))
            + database.table()
            + bounds.map(known -> " WHERE " + known.sql()).orElse("")
            + (order.isEmpty() ? "" : " ORDER BY " + order)
            + lookup.limit().map(count -> " FETCH FIRST " + count + " ROWS ONLY").orElse("");
    List<CacheType> types = columns.stream().map(CacheColumn::kind).toList();
    List<List<@Nullable Object>> rows = new ArrayList<>();
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      if (bounds.isPresent()) {
        bounds.get().bind(statement);
      }
      try (ResultSet found = statement.executeQuery()) {
        while (found.next()) {
          List<@Nullable Object> row = new ArrayList<>();
          for (CacheType type : types) {
            row.add(type.read(found, row.size() + 1));
          }
          rows.add(row);
        }
      }
    }
    return rows;
  }

  private static String sql(CacheQuery.Order key, CacheDatabase database, CacheMetadata label) {
    CacheColumn column = label.column(key.column()).orElseThrow();
    return (column.kind().isText() ? database.bytewise(column.sql()) : column.sql())
        + (key.descending() ? " DESC" : " ASC")
        + (key.nullsFirst() ? " NULLS FIRST" : " NULLS LAST");
  }

  /** Returns which of the two databases the settings choose. */
  String address() {
    return settings.getOrDefault("url", "").isBlank() ? EMBEDDED : SERVER;
  }

  boolean reaches(String address) {
    return address.equals(EMBEDDED) || address.equals(address());
  }

  /** Returns why this table can have no mirror, if that is so. */
  Optional<String> obstacle(TableName table) {
    if (!address().equals(EMBEDDED)) {
      return Optional.empty();
    }
    Optional<URI> folder = folder(table);
    String next = " Set cairn.fast-cache.url to a PostgreSQL database, or remove that destination.";
    if (folder.filter(uri -> "file".equals(uri.getScheme())).isEmpty()) {
      return Optional.of(
          "the embedded database needs a local disk, and Cairn's state is %s.%s"
              .formatted(folder.map(uri -> "on " + uri.getScheme()).orElse("in a table"), next));
    }
    // In H2's URL, what follows a semicolon is a setting.
    return folder.get().getPath().matches("(?s).*[;\\\\].*")
        ? Optional.of(
            "the embedded database cannot have a semicolon or a backslash in its path." + next)
        : Optional.empty();
  }

  CacheDatabase database(String address, TableName table) {
    if (address.equals(EMBEDDED)) {
      return new EmbeddedCacheDatabase(
          store.warehouse(), java.nio.file.Path.of(folder(table).orElseThrow().getPath()));
    }
    if (!reaches(address)) {
      throw new UserError(
          ErrorCode.MIRROR_FAILED, "It is in PostgreSQL. Set cairn.fast-cache.url, and run again.");
    }
    Map<String, String> server = new HashMap<>(settings);
    server.replaceAll(
        (key, value) ->
            store
                .warehouse()
                .settings()
                .secrets()
                .fill(value, new Position("cairn.fast-cache." + key, 1)));
    return new PostgresCacheDatabase(server, store.warehouse().settings().lockWait(), table);
  }

  private Optional<URI> folder(TableName table) {
    return store
        .stateRoot(table)
        .child("_fast_cache")
        .child(table.table().toLowerCase(Locale.ROOT))
        .file()
        .map(Path::toUri);
  }
}
