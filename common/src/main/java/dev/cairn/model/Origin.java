package dev.cairn.model;

import dev.cairn.text.Hashes;
import dev.cairn.text.SqlTokens;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Where a source's rows come from. */
public sealed interface Origin {
  /** Returns a hash of what decides the rows, without secrets or spelling. */
  String hash();

  /** A table of the catalog or the warehouse. */
  record Table(TableName name) implements Origin {
    @Override
    public String hash() {
      return Hashes.of("table", name.toString().toLowerCase(Locale.ROOT));
    }
  }

  /** Spark SQL, with no closing semicolon. */
  record Query(String sql) implements Origin {
    @Override
    public String hash() {
      return Hashes.of("query", SqlTokens.canonical(sql));
    }
  }

  /**
   * A file, a folder or a glob.
   *
   * @param path as written; it is what gets hashed, so that a project can move
   * @param base the folder of the definition file, where a relative path starts
   * @param format one of {@link #FORMATS}
   */
  record File(String path, String base, String format, Map<String, String> options)
      implements Origin {
    /** The formats that definitions may name. */
    public static final List<String> FORMATS =
        List.of("delta", "iceberg", "parquet", "orc", "json", "csv");

    public File {
      options = Map.copyOf(options);
    }

    @Override
    public String hash() {
      Stream<String> settings =
          options.entrySet().stream().map(e -> Hashes.of(e.getKey(), e.getValue()));
      return Hashes.of("file", path, format, Hashes.ofUnordered(settings));
    }
  }

  /** A table or a view in BigQuery. */
  record InBigQuery(BigQueryName table) implements Origin {
    @Override
    public String hash() {
      return Hashes.of("bigquery", table.toString());
    }
  }

  /** A database table. The URL and the options may hold {@code ${NAME}} references to secrets. */
  record Jdbc(String url, String table, Map<String, String> options) implements Origin {
    public Jdbc {
      options = Map.copyOf(options);
    }

    @Override
    public String hash() {
      return Hashes.of("jdbc", url.replaceAll("(?i)(password|pwd)=[^&;]*|//[^/@]*@", ""), table);
    }

    @Override
    public String toString() {
      return "JDBC table " + table;
    }
  }
}
