package dev.cairn.publish;

import dev.cairn.catalog.Warehouse;
import dev.cairn.platform.Failures;
import dev.cairn.platform.storage.FileStamp;
import dev.cairn.refresh.Refresh;
import dev.cairn.store.Owner;
import dev.cairn.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.h2.Driver;

/**
 * A table in an H2 file of its own. H2 lets a file have many readers or one writer, and commits at
 * every change of columns. So a refresh works on a copy, and commits by renaming that: no reader
 * ever waits, and a crash leaves the file as it was.
 */
final class EmbeddedCacheDatabase implements CacheDatabase {
  private static final String EXTENSION = ".mv.db";
  private static final String TABLE = "\"mirror\"";
  private static final double LEAST_FILL = 0.25;

  private final Path folder;
  private final Path file;

  private final DatabaseChecksum checksum;

  EmbeddedCacheDatabase(Warehouse warehouse, Path folder) {
    this.folder = folder;
    this.file = folder.resolve("mirror" + EXTENSION);
    this.checksum = new DatabaseChecksum(warehouse, file);
  }

  @Override
  public String table() {
    return TABLE;
  }

  @Override
  public String bytewise(String column) {
    return "STRINGTOUTF8(" + column + ")";
  }

  @Override
  public String literal(Connection connection, String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  @Override
  public <T> Optional<T> read(Work<T> work) throws SQLException {
    if (!checksum.holds(UnaryOperator.identity())) {
      return Optional.empty();
    }
    try (Connection connection = connect(file, "IFEXISTS=TRUE;ACCESS_MODE_DATA=r")) {
      Optional<CacheMetadata> label = label(connection);
      return label.isEmpty() ? Optional.empty() : Optional.of(work.run(connection, label.get()));
    }
  }

  /** The folder is Cairn's own, so whatever is in it may be replaced. */
  @Override
  public Refresh refresh(Owner owner) throws SQLException {
    try {
      Files.createDirectories(folder);
      clear(
          other -> !other.equals(file) && !DatabaseChecksum.isOne(other.getFileName().toString()));
      return new Draft();
    } catch (IOException e) {
      throw Failures.notWritten(file, e);
    }
  }

  @Override
  public boolean drop(Owner owner) {
    boolean existed = Files.exists(file);
    try {
      if (Files.exists(folder)) {
        clear(any -> true);
        Files.delete(folder);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return existed;
  }

  @Override
  public void purge(Owner owner) {
    var unused = drop(owner);
  }

  private void clear(Predicate<Path> which) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      for (Path found : files.filter(which).toList()) {
        Files.deleteIfExists(found);
      }
    }
  }

  private static Connection connect(Path database, String settings) throws SQLException {
    String name = database.toString();
    return new Driver()
        .connect(
            "jdbc:h2:file:%s;TRACE_LEVEL_FILE=0;DB_CLOSE_ON_EXIT=FALSE;%s"
                .formatted(name.substring(0, name.length() - EXTENSION.length()), settings),
            new Properties());
  }

  private static Optional<CacheMetadata> label(Connection connection) throws SQLException {
    return CacheDatabase.ask(connection, "SELECT \"json\" FROM \"label\"")
        .flatMap(CacheMetadata::parse);
  }

  /** The next version of the file. */
  private final class Draft implements Refresh {
    private Path draft = nextName();
    private Connection connection;
    private Optional<CacheMetadata> before = Optional.empty();

    Draft() throws IOException, SQLException {
      if (sound()) {
        Files.copy(file, draft);
        connection = open();
        before = label(connection);
      } else {
        connection = open();
      }
    }

    /** A damaged file is no loss, since the mirrored table has all its rows. */
    private boolean sound() {
      try {
        return checksum.holds(FileStamp::withoutTime) && read((unused, label) -> label).isPresent();
      } catch (SQLException e) {
        return false;
      }
    }

    private Path nextName() {
      return folder.resolve("draft-" + UUID.randomUUID() + EXTENSION);
    }

    /**
     * Space that a commit frees can be used again at once, since a crash discards the draft. H2
     * must not compact in place: while a connection waits for rows, that can drop the newest chunk,
     * and the next write fails.
     */
    private Connection open() throws SQLException {
      return connect(draft, "RETENTION_TIME=0;AUTO_COMPACT_FILL_RATE=0;MAX_COMPACT_TIME=0");
    }

    /** Returns the share of the file that is in use. */
    private double fill() throws SQLException {
      double share = 1;
      for (String rate : List.of("info.FILL_RATE", "info.CHUNKS_FILL_RATE")) {
        share *=
            Double.parseDouble(
                    CacheDatabase.ask(
                            connection,
                            "SELECT setting_value FROM information_schema.settings WHERE setting_name = ?",
                            rate)
                        .orElseThrow())
                / 100;
      }
      return share;
    }

    @Override
    public Connection connection() {
      return connection;
    }

    @Override
    public Optional<CacheMetadata> before() {
      return before;
    }

    @Override
    public void reset(List<CacheColumn> columns) throws SQLException {
      close();
      draft = nextName();
      connection = open();
      CacheDatabase.execute(
          connection,
          CacheDatabase.create(TABLE, columns.stream().map(CacheColumn::withoutChar).toList()));
      CacheDatabase.execute(
          connection, "CREATE TABLE \"label\" AS SELECT CAST('' AS VARCHAR) AS \"json\"");
    }

    @Override
    public void commit(CacheMetadata label) throws SQLException {
      for (CacheColumn column : label.columns()) {
        if (column.indexed()) {
          CacheDatabase.execute(
              connection,
              "CREATE INDEX IF NOT EXISTS %1$s ON %2$s (%1$s)".formatted(column.sql(), TABLE));
        }
      }
      try (PreparedStatement update =
          connection.prepareStatement("UPDATE \"label\" SET \"json\" = ?")) {
        update.setString(1, Json.write(label));
        update.executeUpdate();
      }
      // Closing keeps quiet about a full disk, and this does not.
      CacheDatabase.execute(connection, "CHECKPOINT SYNC");
      if (fill() < LEAST_FILL) {
        // This copies the rows to a new file.
        CacheDatabase.execute(connection, "SHUTDOWN COMPACT");
      }
      connection.close();
      try {
        try (FileChannel written = FileChannel.open(draft, StandardOpenOption.WRITE)) {
          written.force(true);
        }
        Path stamp = checksum.admit(draft);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        clear(
            other ->
                DatabaseChecksum.isOne(other.getFileName().toString()) && !other.equals(stamp));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void close() throws SQLException {
      connection.close();
      try {
        Files.deleteIfExists(draft);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
