package dev.cairn.publish;

import dev.cairn.text.Sql;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** How a Spark type is kept in the fast cache. H2 and PostgreSQL spell these types alike. */
enum CacheType {
  BOOLEAN("BOOLEAN", Types.BOOLEAN, Boolean.class),
  BYTE("SMALLINT", Types.SMALLINT, Short.class),
  SHORT("SMALLINT", Types.SMALLINT, Short.class),
  INTEGER("INTEGER", Types.INTEGER, Integer.class),
  LONG("BIGINT", Types.BIGINT, Long.class),
  FLOAT("REAL", Types.REAL, Float.class),
  DOUBLE("DOUBLE PRECISION", Types.DOUBLE, Double.class),
  DECIMAL("NUMERIC", Types.NUMERIC, BigDecimal.class),
  STRING("VARCHAR", Types.VARCHAR, String.class),
  /** Padded text, which PostgreSQL compares without its trailing spaces. H2 has no such type. */
  CHAR("BPCHAR", Types.VARCHAR, String.class),
  BINARY("BYTEA", Types.VARBINARY, byte[].class),
  DATE("DATE", Types.DATE, LocalDate.class),
  TIMESTAMP("TIMESTAMP(6) WITH TIME ZONE", Types.TIMESTAMP_WITH_TIMEZONE, OffsetDateTime.class),
  TIMESTAMP_NTZ("TIMESTAMP(6)", Types.TIMESTAMP, LocalDateTime.class),
  /** An array, a map or a struct, as JSON. */
  NESTED("VARCHAR", Types.VARCHAR, String.class),
  /** Any other type, as Spark prints it. */
  OTHER("VARCHAR", Types.VARCHAR, String.class);

  private final String sql;
  private final int code;
  private final Class<?> read;

  CacheType(String sql, int code, Class<?> read) {
    this.sql = sql;
    this.code = code;
    this.read = read;
  }

  /** {@code json} is a type as Spark writes it in JSON. */
  static CacheType of(String json) {
    String name = json.replaceAll("\"|\\(.*", "");
    return Arrays.stream(values())
        .filter(type -> type.name().equalsIgnoreCase(name))
        .findFirst()
        .orElse(json.startsWith("{") ? NESTED : OTHER);
  }

  String sql(String json) {
    return this == DECIMAL ? sql + json.replaceAll("[^(),\\d]", "") : sql;
  }

  /** Returns whether a value comes back as the object that Spark would give. */
  boolean exact() {
    return this != NESTED && this != OTHER;
  }

  boolean isText() {
    return this == STRING || this == CHAR;
  }

  /** Returns PostgreSQL's method of index. A B-tree refuses a text of some thousand bytes. */
  String indexMethod() {
    if (this == CHAR) {
      return "hash";
    }
    return this == STRING ? "spgist" : "btree";
  }

  boolean indexable() {
    return exact() && this != BINARY;
  }

  /** Returns Spark SQL for the value to store. */
  String stored(String column) {
    if (exact()) {
      return Sql.quote(column);
    }
    return (this == NESTED ? "to_json(%s)" : "CAST(%s AS STRING)").formatted(Sql.quote(column));
  }

  /** Returns the first value of a day, for a type of time. */
  Object start(LocalDate day, ZoneId zone) {
    if (this == DATE) {
      return day;
    }
    return this == TIMESTAMP ? day.atStartOfDay(zone).toInstant() : day.atStartOfDay();
  }

  boolean isTime() {
    return this == DATE || this == TIMESTAMP || this == TIMESTAMP_NTZ;
  }

  void bind(PreparedStatement statement, int index, @Nullable Object value) throws SQLException {
    if (value == null) {
      statement.setNull(index, code);
    } else {
      statement.setObject(
          index, value instanceof Instant instant ? instant.atOffset(ZoneOffset.UTC) : value);
    }
  }

  @Nullable Object read(ResultSet row, int index) throws SQLException {
    Object value = this == BINARY ? row.getBytes(index) : row.getObject(index, read);
    if (value instanceof OffsetDateTime time) {
      return time.toInstant();
    }
    if (this == BYTE && value instanceof Short number) {
      return number.byteValue();
    }
    return value;
  }
}
