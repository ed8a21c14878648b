package dev.cairn.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import com.typesafe.config.ConfigValueType;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import dev.cairn.text.Spelling;
import dev.cairn.time.Grain;
import dev.cairn.time.Times;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;

/** The documented defaults, under a configuration file, under {@code --set}. */
public final class Settings {
  /** What the environment of a sandbox starts with. */
  public static final String SANDBOX_ENVIRONMENT = "sandbox ";

  private static final String USERS = "cairn.serve.users.";

  /** The sections whose keys are not Cairn's to know. */
  private static final List<String> OPEN =
      List.of("cairn.secrets.", "cairn.bigquery.", "cairn.openlineage.", USERS);

  private final Config config;
  private final Map<String, String> spark;
  private final Secrets secrets;
  private final Map<String, String> sparkDefaults;

  private Settings(Settings other, Map<String, String> sparkDefaults) {
    this.config = other.config;
    this.spark = other.spark;
    this.secrets = other.secrets;
    this.sparkDefaults = sparkDefaults;
  }

  private Settings(Config config, Map<String, String> spark) {
    this.config = config;
    this.spark = Map.copyOf(spark);
    this.sparkDefaults = Map.of();
    this.secrets = Secrets.start(config.getConfig("cairn.secrets"));
    spark.forEach(secrets::notice);
    for (var entry : config.entrySet()) {
      // No message holds a user's password. A mask would tell a client that its text has one.
      if (!dotted(entry.getKey()).startsWith(USERS)) {
        secrets.notice(dotted(entry.getKey()), text(entry.getValue()));
      }
    }
  }

  /** The text of a HOCON file, and its name for messages. */
  public record File(String name, String text) {}

  /** Reads and checks every setting, so that a mistake shows before any work starts. */
  public static Settings load(Optional<File> file, Map<String, String> overrides) {
    try {
      Config defaults =
          ConfigFactory.parseResources(Settings.class, "/dev/cairn/defaults.conf").resolve();
      Map<String, ConfigValue> given = new LinkedHashMap<>();
      file.map(text -> parse(text, defaults)).ifPresent(given::putAll);
      overrides.forEach(
          (key, value) ->
              given.put(normal(key.strip()), ConfigValueFactory.fromAnyRef(value, "--set")));

      List<String> known = defaults.entrySet().stream().map(Map.Entry::getKey).toList();
      Map<String, String> spark = new HashMap<>();
      Config config = defaults;
      for (var entry : given.entrySet()) {
        String key = entry.getKey();
        if (key.startsWith("spark.")) {
          spark.put(key, text(entry.getValue()));
        } else if (known.contains(key) || OPEN.stream().anyMatch(key::startsWith)) {
          config = config.withValue(ConfigUtil.joinPath(key.split("\\.", -1)), entry.getValue());
        } else {
          throw new UserError(
              ErrorCode.INVALID_SETTING,
              "%s: Unknown setting '%s'.%s conf/defaults.conf lists them all."
                  .formatted(
                      entry.getValue().origin().description(),
                      key,
                      USERS.equals(key + ".") || ("cairn." + key).startsWith(USERS)
                          ? " Write a user as " + USERS + "ana { password = ... }."
                          : Spelling.hint(key, known)));
        }
      }
      return new Settings(config, spark).checked();
    } catch (ConfigException.Parse e) {
      throw new UserError(
          ErrorCode.INVALID_SETTING,
          e instanceof ConfigException.UnresolvedSubstitution
              ? "Bad setting. " + e.getMessage()
              : malformed(e));
    } catch (ConfigException e) {
      throw new UserError(ErrorCode.INVALID_SETTING, "Bad setting. " + e.getMessage());
    }
  }

  /** The library's own message quotes the text, which may be a password. */
  private static String malformed(ConfigException e) {
    return "%s: This is not valid HOCON. Close each brace and quote, put double quotes around a name or a value with signs such as : $ & @ or #, and save the file as UTF-8."
        .formatted(e.origin() == null ? "--config" : e.origin().description());
  }

  /** Top-level keys of the user's own are left out, since they serve as variables in the file. */
  private static Map<String, ConfigValue> parse(File file, Config defaults) {
    var options = ConfigParseOptions.defaults().setOriginDescription(file.name());
    // HOCON ends a line, and so a comment, at a line feed only.
    String text = String.join("\n", file.text().lines().toList());
    Map<String, ConfigValue> values = new LinkedHashMap<>();
    for (var entry : ConfigFactory.parseString(text, options).resolve().entrySet()) {
      String key = normal(dotted(entry.getKey()));
      List<String> path = ConfigUtil.splitPath(entry.getKey());
      boolean misspelled =
          path.size() > 1
              && !Spelling.hint(path.get(0), List.of("cairn")).isEmpty()
              && defaults
                  .getConfig("cairn")
                  .hasPath(ConfigUtil.joinPath(path.subList(1, path.size())));
      if (key.startsWith("cairn.")
          || key.startsWith("spark.")
          || misspelled
          || ("cairn." + key).startsWith(USERS)
          || defaults.hasPath("cairn." + entry.getKey())) {
        if (String.valueOf(entry.getValue().unwrapped()).contains("\uFFFD")) {
          throw new UserError(
              ErrorCode.INVALID_SETTING,
              entry.getValue().origin().description()
                  + ": The file is not UTF-8 text. Save it as UTF-8.");
        }
        values.put(key, entry.getValue());
      }
    }
    return values;
  }

  /** A value such as 007 or 1.10 stays as it is typed. */
  private static String text(ConfigValue value) {
    return value.valueType() == ConfigValueType.NUMBER
        ? value.atKey("number").getString("number")
        : String.valueOf(value.unwrapped());
  }

  private static String dotted(String path) {
    return String.join(".", ConfigUtil.splitPath(path));
  }

  /** Puts the part of a key that is Cairn's into lower case. The rest is for others to match. */
  private static String normal(String key) {
    String lower = key.toLowerCase(Locale.ROOT);
    return Stream.concat(OPEN.stream(), Stream.of("spark."))
        .filter(lower::startsWith)
        .map(section -> section + key.substring(section.length()))
        .findFirst()
        .orElse(lower.startsWith("cairn.") ? lower : key);
  }

  /** Reads each setting once, so that none fails later, in the middle of some work. */
  private Settings checked() {
    require("schema", "a schema's name", () -> isSchema(config.getString("cairn.schema")));
    require("dbt-schema", "a schema's name", () -> dbtSchema().isBlank() || isSchema(dbtSchema()));
    require(
        "sandbox",
        "a schema's name",
        () ->
            config.getString("cairn.sandbox").isEmpty()
                || isSchema(config.getString("cairn.sandbox")));
    require("environment", "a name, such as dev or prod", () -> !environment().isBlank());
    require("time-zone", "a zone such as UTC or Europe/Amsterdam", () -> !zone().getId().isEmpty());
    require("week-start", "a day of the week, such as monday or sunday", () -> week().isWeek());
    require(
        "state-dir",
        "a folder or a URI",
        () -> stateDir().isEmpty() || stateDir().map(Path::new).isPresent());
    require("max-scan", "a size, such as 500 GB", () -> maxScan() > 0);
    require("lock.wait", "a time, such as 30 minutes", () -> !lockWait().isNegative());
    require("lock.lease", "at least 1 second", () -> lockLease().toSeconds() >= 1);
    require("batch.size-per-core", "a size, such as 1 GB", () -> batchBytesPerCore() > 0);
    require("batch.days", "at least 1", () -> batchDays() > 0);
    require("watch.interval", "a time, such as 1 second", () -> watchInterval().toMillis() > 0);
    for (String flag : List.of("by-name", "single-writer", "compute.tuned")) {
      require(
          flag,
          "true or false",
          () -> config.getString("cairn." + flag).matches("true|false|yes|no|on|off"));
    }
    require(
        "compute.method",
        "auto, rows or days",
        () -> config.getString("cairn.compute.method").matches("(?i)auto|rows|days"));
    require(
        "compute.memory-fraction",
        "between 0 and 1",
        () -> (memoryFraction() > 0 && memoryFraction() < 1) || !tuned());
    for (String key :
        config.entrySet().stream()
            .map(Map.Entry::getKey)
            .filter(key -> key.startsWith("cairn.fast-cache.") || key.startsWith("cairn.serve."))
            .toList()) {
      if (config.getValue(key).valueType() == ConfigValueType.LIST) {
        throw new UserError(
            ErrorCode.INVALID_SETTING,
            "%s: %s takes one value, and not a list. Put double quotes around it."
                .formatted(config.getValue(key).origin().description(), key));
      }
    }
    return this;
  }

  private static boolean isSchema(String name) {
    return TableName.parse(name + ".t").isPresent();
  }

  private void require(String key, String wanted, BooleanSupplier holds) {
    try {
      if (!holds.getAsBoolean()) {
        throw bad(key, wanted);
      }
    } catch (ConfigException | DateTimeException | IllegalArgumentException e) {
      throw bad(key, wanted);
    }
  }

  private UserError bad(String key, String wanted) {
    var value = config.getValue("cairn." + key);
    return new UserError(
        ErrorCode.INVALID_SETTING,
        secrets.redact(
            "%s: cairn.%s is '%s', but has to be %s."
                .formatted(value.origin().description(), key, value.unwrapped(), wanted)));
  }

  /** Returns the parts of the default schema's name. */
  public List<String> schema() {
    return TableName.parse(config.getString("cairn.schema") + ".t").orElseThrow().namespace();
  }

  /** A sandbox is an environment of its own, so that it may write no table of another. */
  public String environment() {
    return sandbox()
        .map(schema -> SANDBOX_ENVIRONMENT + String.join(".", schema).toLowerCase(Locale.ROOT))
        .orElse(config.getString("cairn.environment"));
  }

  /**
   * Returns the parts of the sandbox's name, which is in the catalog of {@link #schema} unless it
   * names one.
   */
  public Optional<List<String>> sandbox() {
    return Optional.of(config.getString("cairn.sandbox"))
        .filter(name -> !name.isEmpty())
        .map(name -> TableName.parse(name + ".t").orElseThrow().namespace())
        .map(
            parts ->
                parts.size() < schema().size() ? List.of(schema().get(0), parts.get(0)) : parts);
  }

  /** Returns the schema of the history, and of whatever else belongs to no one node. */
  public List<String> systemSchema() {
    return sandbox().orElseGet(this::schema);
  }

  /** Returns the project's zone. A materialization or a query may have another. */
  public ZoneId zone() {
    return Times.canonical(ZoneId.of(config.getString("cairn.time-zone")));
  }

  /** Returns the grain that the word "week" stands for. */
  public Grain week() {
    return Grain.weekFrom(
        DayOfWeek.valueOf(config.getString("cairn.week-start").strip().toUpperCase(Locale.ROOT)));
  }

  public long maxScan() {
    return config.getBytes("cairn.max-scan");
  }

  public String dbtSchema() {
    return config.getString("cairn.dbt-schema");
  }

  public Optional<String> stateDir() {
    return Optional.of(config.getString("cairn.state-dir")).filter(dir -> !dir.isBlank());
  }

  public Duration lockWait() {
    return config.getDuration("cairn.lock.wait");
  }

  public Duration lockLease() {
    return config.getDuration("cairn.lock.lease");
  }

  public long batchBytesPerCore() {
    return config.getBytes("cairn.batch.size-per-core");
  }

  public int batchDays() {
    return config.getInt("cairn.batch.days");
  }

  public boolean tuned() {
    return config.getBoolean("cairn.compute.tuned");
  }

  public Method method() {
    return Method.valueOf(config.getString("cairn.compute.method").toUpperCase(Locale.ROOT));
  }

  public double memoryFraction() {
    return config.getDouble("cairn.compute.memory-fraction");
  }

  public boolean byName() {
    return config.getBoolean("cairn.by-name");
  }

  public boolean singleWriter() {
    return config.getBoolean("cairn.single-writer");
  }

  public Duration watchInterval() {
    return config.getDuration("cairn.watch.interval");
  }

  /** Returns the settings under {@code cairn.<name>}, by their dotted paths below it. */
  public Map<String, String> section(String name) {
    Map<String, String> values = new TreeMap<>();
    for (var entry : config.getConfig("cairn." + name).entrySet()) {
      values.put(dotted(entry.getKey()), text(entry.getValue()));
    }
    return values;
  }

  /** Returns {@code cairn.serve}, which the server checks when it starts. */
  public Config serve() {
    return config.getConfig("cairn.serve");
  }

  public Map<String, String> spark() {
    return spark;
  }

  /**
   * Returns the same settings, with these for a Spark that Cairn starts and that is not given them.
   */
  public Settings withSparkDefaults(Map<String, String> defaults) {
    return new Settings(this, defaults);
  }

  public Map<String, String> sparkDefaults() {
    return sparkDefaults;
  }

  public Secrets secrets() {
    return secrets;
  }
}
