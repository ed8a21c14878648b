package dev.cairn.definitions;

import dev.cairn.model.Mirror;
import dev.cairn.model.Partitioning;
import dev.cairn.model.Position;
import dev.cairn.model.TableName;
import dev.cairn.model.TableOptions;
import dev.cairn.model.View;
import dev.cairn.text.DayTemplate;
import dev.cairn.text.Jinja;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a SQL file, with the settings in its header and in the YAML file beside it. */
final class ViewReader {
  private static final Pattern FUNCTION = Pattern.compile("(?i)(date|timestamp)\\s*\\((.+)\\)");
  private static final Pattern VARIABLE = Pattern.compile("\\{\\{\\s*+[A-Za-z_][^{}\\r\\n]*+}}");

  /** The last two are Bruin's names. */
  private static final Map<String, View.Kind> STRATEGIES =
      Map.of(
          View.Kind.REPLACE.label(),
          View.Kind.REPLACE,
          View.Kind.DELETE_INSERT.label(),
          View.Kind.DELETE_INSERT,
          View.Kind.APPEND.label(),
          View.Kind.APPEND,
          View.Kind.MERGE.label(),
          View.Kind.MERGE,
          "truncate+insert",
          View.Kind.REPLACE,
          "time_interval",
          View.Kind.DELETE_INSERT);

  private static final List<String> TABLE_KEYS =
      AllowedKeys.VIEW_STORAGE.keys().stream()
          .filter(key -> !key.equals("type") && !key.equals("destinations"))
          .toList();

  private ViewReader() {}

  /** Tells a view's settings from other definitions that happen to share its file name. */
  static boolean isSettings(YamlNode document) {
    YamlValue yaml = new YamlValue(document, new DefinitionProblems(), /* handWritten= */ false);
    return yaml.isMapping()
        && !yaml.get("materialization").get("metrics").present()
        && yaml.values().stream()
            .map(value -> value.key().toLowerCase(Locale.ROOT))
            .noneMatch(
                key ->
                    AllowedKeys.DOCUMENT.keys().contains(key)
                        && !AllowedKeys.VIEW.keys().contains(key));
  }

  /**
   * Returns nothing for a file without settings whose templates are another tool's, as dbt's.
   *
   * @param own whether the file is where no other tool's would be
   */
  static Optional<View> read(
      DefinitionFile file, List<YamlNode> beside, boolean own, DefinitionProblems problems) {
    Position start = file.start();
    List<YamlNode> parts = new ArrayList<>(beside);
    parts.addAll(ViewHeader.settings(file, problems));
    String text = file.content();
    Map<Integer, String> mistakes = new TreeMap<>();
    DayTemplate sql = DayTemplate.parse(text, mistakes::put);
    findJinja(text, mistakes);
    if (parts.isEmpty() && !own && (!mistakes.isEmpty() || sql.dated())) {
      problems.passOver(
          start, "This file has templates and no settings, so it is taken for another tool's.");
      return Optional.empty();
    }
    int line = 1;
    int done = 0;
    for (var mistake : mistakes.entrySet()) {
      line += ViewHeader.breaks(text.substring(done, mistake.getKey()));
      done = mistake.getKey();
      problems.add(new Position(file.path(), line), mistake.getValue());
    }
    YamlValue settings =
        new YamlValue(ViewHeader.merge(parts, start), problems, /* handWritten= */ true)
            .as(AllowedKeys.VIEW);
    refuseWhatIsNotRun(settings);
    YamlValue storage = settings.get("materialization").as(AllowedKeys.VIEW_STORAGE);
    storage.get("time_granularity").keyword("date", "timestamp");
    String stem = file.stem();
    View view =
        new View(
            settings.get("name").tableName().orElse(new TableName(List.of(stem))),
            stem,
            sql,
            settings.get("description").text(),
            descriptions(settings.get("columns")),
            settings.get("owners", "owner").each(YamlValue::text),
            kind(storage),
            storage.get("incremental_key").text().map(ViewReader::column),
            columns(storage.get("unique_key")),
            partitioning(storage.get("partition_by")),
            storage.get("retention").positiveSpan(),
            new TableOptions(
                Optional.empty(),
                columns(storage.get("cluster_by")),
                MaterializationReader.day(storage.get("first_timestamp")),
                storage.get("lookback").span(),
                storage.get("ttl").positiveSpan(),
                /* keepStates= */ false,
                /* keepDimensions= */ false,
                storage.get("checks").each(MaterializationReader::check),
                Optional.empty(),
                TableOptions.KEEP_CHANGES,
                Optional.empty()),
            MaterializationReader.destinations(storage.get("destinations")).mirrors(),
            start);
    requireFit(view, storage);
    return Optional.of(view);
  }

  /** Returns the columns that are described, by their names in lower case. */
  private static Map<String, String> descriptions(YamlValue columns) {
    Map<String, String> described = new TreeMap<>();
    for (YamlValue column : columns.quiet().items()) {
      Notes.text(column, "name")
          .ifPresent(
              name ->
                  Notes.text(column, "description")
                      .ifPresent(
                          text -> described.put(column(name).toLowerCase(Locale.ROOT), text)));
    }
    return described;
  }

  /** Adds the Jinja that {@link DayTemplate} does not look at, such as statements. */
  private static void findJinja(String text, Map<Integer, String> mistakes) {
    for (Jinja use : Jinja.in(text)) {
      String function = use.function().orElse("");
      if (use.inComment()) {
        continue;
      }
      if (function.equals("ref") || function.equals("source")) {
        mistakes.put(
            use.offset(),
            "A view cannot call %s(). Name the table itself, as schema.table.".formatted(function));
      } else if (!VARIABLE.matcher(text).region(use.offset(), text.length()).lookingAt()) {
        mistakes.putIfAbsent(use.offset(), use.refusal("The SQL"));
      }
    }
  }

  private static View.Kind kind(YamlValue storage) {
    YamlValue strategy = storage.get("strategy");
    Optional<String> type = storage.get("type").keyword("table", "view");
    if (type.isEmpty() && !strategy.present()) {
      return View.Kind.UNSTORED;
    }
    if (type.equals(Optional.of("view"))) {
      return View.Kind.CATALOG;
    }
    return strategy
        .keyword(STRATEGIES.keySet().stream().sorted().toArray(String[]::new))
        .map(STRATEGIES::get)
        .orElse(View.Kind.REPLACE);
  }

  private static void requireFit(View view, YamlValue storage) {
    if (view.options().checks().stream().anyMatch(check -> !check.previous().isEmpty())) {
      storage
          .get("checks")
          .report(
              "previous() compares a metric with its stored value, and a view has none. Put the check on a materialization.");
    }
    if (!view.stored()) {
      TABLE_KEYS.stream()
          .map(storage::get)
          .filter(YamlValue::present)
          .forEach(key -> key.report("'%s' needs 'type: table'.".formatted(key.key())));
      if (view.sql().dated()) {
        storage.report(
            "Only a view with 'type: table' is run for certain days, and can use templates.");
      }
    }
    if (view.kind() == View.Kind.DELETE_INSERT) {
      storage.need("incremental_key");
    }
    if (view.kind() == View.Kind.MERGE) {
      storage.need("unique_key");
    } else if (view.stored() && !view.uniqueKey().isEmpty()) {
      storage.get("unique_key").report("'unique_key' needs 'strategy: merge'.");
    }
    storage.get("destinations").items().stream()
        .map(destination -> destination.get("rollups", "dimension_sets"))
        .filter(YamlValue::present)
        .forEach(
            rollups -> rollups.report("A view has no rollups. Define metrics on it for those."));
    for (Mirror mirror : view.mirrors()) {
      if (!view.stored()
          && (view.kind() != View.Kind.CATALOG || mirror.location() != Mirror.Location.BIGQUERY)) {
        storage
            .get("destinations")
            .report("The destination %s needs 'type: table'.".formatted(mirror.location()));
      }
    }
  }

  /** Passing over a check would let the user believe that it holds. */
  private static void refuseWhatIsNotRun(YamlValue settings) {
    Stream.concat(
            settings.get("columns").items().stream().map(column -> column.get("checks", "tests")),
            Stream.of(settings.get("custom_checks")))
        .filter(checks -> !checks.items().isEmpty())
        .forEach(
            checks ->
                checks.report(
                    "These checks are not run. Write them under materialization.checks, as {name, expr}."));
    if (settings.get("hooks").present()) {
      settings
          .get("hooks")
          .report("Hooks are not run. Remove them, and run their SQL from your scheduler.");
    }
  }

  private static Optional<Partitioning> partitioning(YamlValue value) {
    if (value.isMapping()) {
      return range(value.as(AllowedKeys.PARTITION_RANGE));
    }
    List<String> columns = value.each(YamlValue::text);
    if (columns.size() > 1 || columns.stream().anyMatch(text -> text.contains(","))) {
      return value.invalid("takes one column. Put the others in 'cluster_by'");
    }
    return columns.stream()
        .findFirst()
        .map(
            text -> {
              Matcher function = FUNCTION.matcher(text);
              if (!function.matches()) {
                return new Partitioning(column(text), Partitioning.Unit.VALUE, Optional.empty());
              }
              boolean date = function.group(1).equalsIgnoreCase("date");
              return new Partitioning(
                  column(function.group(2)),
                  date ? Partitioning.Unit.DATE : Partitioning.Unit.HOUR,
                  Optional.empty());
            });
  }

  private static Optional<Partitioning> range(YamlValue value) {
    Optional<String> column = value.need("column").text().map(ViewReader::column);
    List<Long> numbers =
        Stream.of("start", "end", "interval")
            .flatMap(key -> whole(value.need(key)).stream())
            .toList();
    if (column.isEmpty() || numbers.size() < 3) {
      return Optional.empty();
    }
    var range = new Partitioning.Range(numbers.get(0), numbers.get(1), numbers.get(2));
    if (range.interval() <= 0 || range.end() <= range.start()) {
      return value.invalid("needs an interval above 0, and an end above its start");
    }
    long count = (range.end() - range.start() - 1) / range.interval() + 1;
    return count > Partitioning.LIMIT
        ? value.invalid(
            "gives %d partitions, and %d is the limit. Widen the interval"
                .formatted(count, Partitioning.LIMIT))
        : Optional.of(new Partitioning(column.get(), Partitioning.Unit.VALUE, Optional.of(range)));
  }

  private static Optional<Long> whole(YamlValue value) {
    return value
        .text()
        .flatMap(
            text ->
                text.matches("-?\\d{1,18}")
                    ? Optional.of(Long.valueOf(text))
                    : value.invalid("must be a whole number, not '" + text + "'"));
  }

  /** Header lines separate columns by commas. */
  private static List<String> columns(YamlValue value) {
    return value.each(YamlValue::text).stream()
        .flatMap(text -> Arrays.stream(text.split(",", -1)))
        .filter(text -> !text.isBlank())
        .map(ViewReader::column)
        .toList();
  }

  private static String column(String text) {
    return text.strip().replaceFirst("^`(.+)`$", "$1");
  }
}
