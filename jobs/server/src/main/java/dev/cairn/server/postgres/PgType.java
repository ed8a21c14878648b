package dev.cairn.server.postgres;

import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/** PostgreSQL's types, with the numbers that every client knows them by. */
public enum PgType {
  BOOL(16, 1000, 1, 'B', "boolean"),
  BYTEA(17, 1001, -1, 'U', "bytea"),
  CHAR(18, 1002, 1, 'Z', "\"char\""),
  NAME(19, 1003, 64, 'S', "name"),
  INT8(20, 1016, 8, 'N', "bigint"),
  INT2(21, 1005, 2, 'N', "smallint"),
  INT4(23, 1007, 4, 'N', "integer"),
  TEXT(25, 1009, -1, 'S', "text"),
  OID(26, 1028, 4, 'N', "oid"),
  JSON(114, 199, -1, 'U', "json"),
  FLOAT4(700, 1021, 4, 'N', "real"),
  FLOAT8(701, 1022, 8, 'N', "double precision"),
  BPCHAR(1042, 1014, -1, 'S', "character"),
  VARCHAR(1043, 1015, -1, 'S', "character varying"),
  DATE(1082, 1182, 4, 'D', "date"),
  TIMESTAMP(1114, 1115, 8, 'D', "timestamp without time zone"),
  TIMESTAMPTZ(1184, 1185, 8, 'D', "timestamp with time zone"),
  INTERVAL(1186, 1187, 16, 'T', "interval"),
  NUMERIC(1700, 1231, -1, 'N', "numeric");

  private final int oid;
  private final int arrayOid;
  private final int length;
  private final char category;
  private final String sql;

  PgType(int oid, int arrayOid, int length, char category, String sql) {
    this.oid = oid;
    this.arrayOid = arrayOid;
    this.length = length;
    this.category = category;
    this.sql = sql;
  }

  public int oid() {
    return oid;
  }

  public int arrayOid() {
    return arrayOid;
  }

  /** Returns the bytes of a value, or -1 if that varies. */
  public int length() {
    return length;
  }

  public char category() {
    return category;
  }

  /** Returns its name in SQL. */
  public String sql() {
    return sql;
  }

  /** Returns its name in the catalog. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /**
   * Returns the type that values of Spark's go by, or their elements if they are an array. What is
   * nested is JSON.
   */
  public static PgType of(DataType type) {
    return switch (StringUtils.substringBefore(
        (isArray(type) ? ((ArrayType) type).elementType() : type).typeName(), "(")) {
      case "boolean" -> BOOL;
      case "binary" -> BYTEA;
      case "byte", "short" -> INT2;
      case "integer" -> INT4;
      case "long" -> INT8;
      case "float" -> FLOAT4;
      case "double" -> FLOAT8;
      case "decimal" -> NUMERIC;
      case "date" -> DATE;
      case "timestamp" -> TIMESTAMPTZ;
      case "timestamp_ntz" -> TIMESTAMP;
      case "array", "map", "struct" -> JSON;
      default -> TEXT;
    };
  }

  public static boolean isArray(DataType type) {
    return type instanceof ArrayType array
        && !Set.of("array", "map", "struct").contains(array.elementType().typeName());
  }

  public static int oidOf(DataType type) {
    return isArray(type) ? of(type).arrayOid : of(type).oid;
  }

  /** Returns a numeric's digits as PostgreSQL packs them, or -1. */
  public static int modifierOf(DataType type) {
    return type instanceof DecimalType decimal
        ? ((decimal.precision() << 16) | decimal.scale()) + 4
        : -1;
  }

  /** Returns the type with a number, or that of the elements of the array with it. */
  static Optional<PgType> withOid(int oid) {
    return Stream.of(values()).filter(type -> type.oid == oid || type.arrayOid == oid).findFirst();
  }

  /**
   * Returns Spark's type for a parameter that a client has declared. Nothing stands for one that it
   * leaves open.
   */
  static Optional<DataType> declared(int oid) {
    return withOid(oid)
        .map(
            type ->
                type.arrayOid == oid ? DataTypes.createArrayType(type.inSpark()) : type.inSpark());
  }

  private DataType inSpark() {
    return switch (this) {
      case BOOL -> DataTypes.BooleanType;
      case INT2, INT4 -> DataTypes.IntegerType;
      case INT8, OID -> DataTypes.LongType;
      case FLOAT4, FLOAT8 -> DataTypes.DoubleType;
      case NUMERIC -> DataTypes.createDecimalType(38, 10);
      case DATE -> DataTypes.DateType;
      case TIMESTAMP -> DataTypes.TimestampNTZType;
      case TIMESTAMPTZ -> DataTypes.TimestampType;
      case BYTEA, CHAR, NAME, TEXT, JSON, BPCHAR, VARCHAR, INTERVAL -> DataTypes.StringType;
    };
  }
}
