package dev.cairn.view;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Completeness;
import dev.cairn.model.Origin;
import dev.cairn.model.Position;
import dev.cairn.model.Project;
import dev.cairn.model.Retention;
import dev.cairn.model.SemanticModel;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.model.TimeSpine;
import dev.cairn.model.View;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Memo;
import dev.cairn.source.sql.ParsedSql;
import dev.cairn.text.Sql;
import dev.cairn.text.SqlTokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A project's SQL views by name. It writes those that have no table into whatever reads them. */
public final class Views {
  /** The longest query once the views in it are written out. */
  private static final int MAX_LENGTH = 4 << 20;

  private static final Pattern THREE_PARTS = Pattern.compile(" \\. (`[^`]*`|\\S+) \\. ");

  private final Project project;
  private final List<String> schema;
  private final Map<String, List<View>> byTable = new HashMap<>();
  private final Memo<String, ParsedSql> parsed = new Memo<>();

  public Views(Project project, List<String> schema) {
    this.project = project;
    this.schema = schema;
    for (View view : project.views()) {
      byTable.computeIfAbsent(lower(view.name().table()), key -> new ArrayList<>()).add(view);
    }
  }

  public List<View> all() {
    return project.views();
  }

  public TableName nameOf(View view) {
    return view.name().orIn(schema);
  }

  /** Returns the view that a full name stands for. */
  public Optional<View> find(TableName name) {
    return find(name, /* amongViews= */ false);
  }

  /** Among views, one that has no schema of its own also goes by its bare name. */
  private Optional<View> find(TableName name, boolean amongViews) {
    List<View> found =
        byTable.getOrDefault(lower(name.table()), List.of()).stream()
            .filter(
                view ->
                    nameOf(view).sameAs(name)
                        || (amongViews
                            && name.namespace().isEmpty()
                            && view.name().namespace().isEmpty()))
            .toList();
    if (found.size() > 1) {
      throw new UserError(
          ErrorCode.INVALID_DEFINITION,
          "%s: The view %s is already defined at %s. Rename or remove one."
              .formatted(found.get(1).position(), name, found.get(0).position()));
    }
    return found.stream().findFirst();
  }

  /** Returns the tables and views that a view names itself. */
  public List<TableName> namedBy(View view) {
    return parse(view, view.sql().sample()).tables().stream()
        .map(name -> find(name, /* amongViews= */ true).map(this::nameOf).orElse(name))
        .distinct()
        .toList();
  }

  /**
   * Returns the tables that a source names. Parsing loads much of Spark, so a query is taken to
   * name none unless one of its words is {@code worthParsing}.
   */
  public List<TableName> namedBy(Source source, Predicate<String> worthParsing) {
    if (source.origin() instanceof Origin.Table table) {
      return List.of(table.name());
    }
    return source.origin() instanceof Origin.Query query
            && SqlTokens.names(query.sql()).stream().anyMatch(worthParsing)
        ? parse(source, query.sql()).tables()
        : List.of();
  }

  /**
   * Returns tables that the sources and the views name, among which are all those in one schema.
   */
  public Stream<TableName> tablesIn(List<String> other) {
    String word = lower(other.get(other.size() - 1));
    Predicate<String> mayName = name -> name.equals(word) || word.equals("default");
    return Stream.concat(
        project.sources().stream().flatMap(source -> namedBy(source, mayName).stream()),
        project.views().stream()
            .filter(view -> SqlTokens.names(view.sql().sample()).stream().anyMatch(mayName))
            .flatMap(view -> namedBy(view).stream()));
  }

  /** Returns the three-part names of all that the project reads or writes. */
  public List<TableName> withCatalogs() {
    List<TableName> names = new ArrayList<>();
    project.materializations().forEach(written -> names.add(written.table(schema)));
    for (View view : project.views()) {
      names.add(nameOf(view));
      names.addAll(mayHaveCatalogs(view.sql().sample()));
    }
    for (Source source : project.sources()) {
      if (source.origin() instanceof Origin.Table table) {
        names.add(table.name());
      } else if (source.origin() instanceof Origin.Query query) {
        names.addAll(mayHaveCatalogs(query.sql()));
      }
    }
    return names.stream().filter(name -> name.parts().size() == 3).toList();
  }

  private List<TableName> mayHaveCatalogs(String sql) {
    try {
      return THREE_PARTS.matcher(SqlTokens.canonical(sql)).find()
          ? parse("", sql).tables()
          : List.of();
    } catch (UserError e) {
      // The mistake is named when something needs this SQL.
      return List.of();
    }
  }

  /**
   * Returns a view's SQL, as it is rendered, with the views in it that have no table written out.
   */
  public String expand(View view, String sql) {
    return expand(parse(view, sql), /* amongViews= */ true, List.of(view));
  }

  /** Does the same for any other query. */
  public String expand(ParsedSql sql) {
    return expand(sql, /* amongViews= */ false, List.of());
  }

  private String expand(ParsedSql sql, boolean amongViews, List<View> path) {
    String expanded =
        sql.replace(name -> find(name, amongViews).map(view -> reference(view, path)));
    if (expanded.length() > MAX_LENGTH && !path.isEmpty()) {
      throw new UserError(
          ErrorCode.INVALID_DEFINITION,
          "%s: The SQL is longer than %d MB with the views in it written out. Store some of them."
              .formatted(path.get(0).position(), MAX_LENGTH >> 20));
    }
    return expanded;
  }

  private String reference(View view, List<View> path) {
    if (view.stored()) {
      return nameOf(view).sql();
    }
    List<View> longer = Stream.concat(path.stream(), Stream.of(view)).toList();
    if (path.contains(view)) {
      throw cycle(
          view.position(),
          longer.subList(path.indexOf(view), longer.size()).stream()
              .map(step -> nameOf(step).toString())
              .toList());
    }
    return Sql.enclose(expand(parse(view, view.sql().sample()), /* amongViews= */ true, longer));
  }

  /** {@code names} starts and ends with the same one, and each reads the next. */
  public static UserError cycle(Position position, List<String> names) {
    return new UserError(
        ErrorCode.INVALID_DEFINITION,
        "%s: These read each other in a circle, so none can be built: %s."
            .formatted(position, String.join(" reads ", names)));
  }

  /**
   * Returns the project as metrics see it: a source that reads a view without a table is that
   * view's SQL, and one that reads a table with a time to live has it as its retention.
   */
  public Project project() {
    if (project.views().isEmpty()
        && project.materializations().stream().allMatch(table -> table.options().ttl().isEmpty())) {
      return project;
    }
    List<SemanticModel> models =
        project.models().stream()
            .map(model -> model.over(expand(model.source(), model.words())))
            .toList();
    List<TimeSpine> spines =
        project.spines().stream()
            .map(spine -> spine.over(expand(spine.source(), spine.words())))
            .toList();
    return new Project(
        models, project.metrics(), project.materializations(), spines, project.views());
  }

  private Source expand(Source source, Set<String> used) {
    Origin origin = source.origin();
    List<TableName> named = namedBy(source, byTable::containsKey);
    if (named.stream().flatMap(name -> find(name).stream()).anyMatch(view -> !view.stored())) {
      String sql =
          origin instanceof Origin.Query query
              ? expand(parse(source, query.sql()))
              : find(named.get(0)).map(view -> expand(view, view.sql().sample())).orElseThrow();
      origin = new Origin.Query(parse(source, sql).withoutStamps(used));
      named = parse(source, sql).tables();
    }
    List<TableName> read = named;
    Optional<Retention> inherited = read.size() == 1 ? timeToLive(read.get(0)) : Optional.empty();
    // A query need not have the column that its table expires by.
    Optional<Retention> retention =
        source
            .retention()
            .or(
                () ->
                    source.origin() instanceof Origin.Table
                        ? inherited
                        : inherited.map(kept -> Retention.of(kept.span())));
    Source bare = new Source(source.name(), origin, Optional.empty(), source.position());
    Stream<Completeness> own =
        source.completeness().stream()
            .map(rule -> new Completeness(bare, rule.rule(), rule.time(), rule.grain()));
    Stream<Completeness> below =
        namedBy(source, byTable::containsKey).stream()
            .flatMap(name -> find(name).stream())
            .flatMap(view -> incomplete(view).stream())
            .flatMap(other -> other.completeness().stream());
    return new Source(
        source.name(),
        origin,
        retention,
        Stream.concat(own, below).distinct().toList(),
        source.position());
  }

  /**
   * Returns the data sources with a {@code complete_through} whose tables a view reads, through any
   * others.
   */
  public List<Source> incomplete(View view) {
    List<Source> declaring =
        project.models().stream()
            .map(SemanticModel::source)
            .filter(source -> !source.completeness().isEmpty())
            .toList();
    Set<TableName> tables = new LinkedHashSet<>();
    try {
      if (!declaring.isEmpty()) {
        collectTables(view, tables);
      }
    } catch (UserError e) {
      // The mistake is named when something needs this view.
      return List.of();
    }
    return declaring.stream()
        .filter(
            source ->
                source.origin() instanceof Origin.Table own
                    && find(own.name()).filter(named -> !named.stored()).isEmpty()
                    && tables.stream().anyMatch(own.name()::sameAs))
        .toList();
  }

  private void collectTables(View view, Set<TableName> tables) {
    for (TableName table : namedBy(view)) {
      if (tables.add(table)) {
        find(table).ifPresent(inner -> collectTables(inner, tables));
      }
    }
  }

  /** Returns how long a table keeps its rows, as far as the definitions say. */
  public Optional<Retention> retention(TableName table) {
    return timeToLive(table)
        .or(
            () ->
                project.models().stream()
                    .map(SemanticModel::source)
                    .filter(
                        source ->
                            source.origin() instanceof Origin.Table own && own.name().sameAs(table))
                    .flatMap(source -> source.retention().stream())
                    .findFirst());
  }

  private Optional<Retention> timeToLive(TableName table) {
    return find(table)
        .flatMap(
            view ->
                view.options()
                    .ttl()
                    .map(ttl -> new Retention(ttl, view.incrementalKey().map(Sql::quote))))
        .or(
            () ->
                project.materializations().stream()
                    .filter(
                        written ->
                            written.options().ttl().isPresent()
                                && written.table(schema).sameAs(table))
                    .flatMap(written -> written.options().ttl().stream())
                    .map(Retention::of)
                    .findFirst());
  }

  ParsedSql parse(View view, String sql) {
    return parse("%s: The view %s is not a query".formatted(view.position(), nameOf(view)), sql);
  }

  private ParsedSql parse(Source source, String sql) {
    return parse(
        "%s: The SQL of source '%s' is not a query".formatted(source.position(), source.name()),
        sql);
  }

  private ParsedSql parse(String context, String sql) {
    return parsed.get(sql, () -> Failures.during(context, () -> new ParsedSql(sql)));
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
