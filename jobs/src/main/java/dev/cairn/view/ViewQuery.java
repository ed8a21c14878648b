package dev.cairn.view;

import static java.util.Objects.requireNonNull;

import dev.cairn.catalog.Warehouse;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Origin;
import dev.cairn.model.Retention;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.model.View;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.ViewDependencies;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.RequestContext;
import dev.cairn.platform.Session;
import dev.cairn.source.SchemaChanges;
import dev.cairn.source.Sources;
import dev.cairn.source.sql.ParsedSql;
import dev.cairn.source.sql.Repeatability;
import dev.cairn.text.CasedNames;
import dev.cairn.text.Hashes;
import dev.cairn.text.Sql;
import dev.cairn.text.SqlTokens;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** A view's SQL over the tables as one run sees them. */
public final class ViewQuery {
  private final Sources sources;
  private final Views views;
  private final View view;
  private final Map<String, TableName> aliases = new ConcurrentHashMap<>();

  public ViewQuery(Sources sources, Views views, View view) {
    this.sources = sources;
    this.views = views;
    this.view = view;
  }

  public View view() {
    return view;
  }

  /** Returns a hash of the SQL, in which comments and spacing do not count. */
  public String hash() {
    String sql = views.expand(view, view.sql().sample());
    List<String> cased = CasedNames.in(sql, Set::of);
    // The versions of its tables end with these names, but it may have none.
    String mark = cased.isEmpty() || !tables().isEmpty() ? "" : CasedNames.mark(cased);
    return Hashes.of(SqlTokens.canonical(sql) + mark);
  }

  /** Returns the tables that it reads, through any views without a table. */
  public List<TableName> tables() {
    return parsed().tables();
  }

  /**
   * Returns a hash of all that a {@link ViewDependencies} follows from, or nothing where that
   * cannot be known without Spark.
   */
  public Optional<String> basis() {
    List<String> outlines =
        tables().stream().flatMap(table -> sources.outline(source(table)).stream()).toList();
    if (outlines.size() != tables().size()) {
      return Optional.empty();
    }
    return Optional.of(
        Hashes.of(
            hash(),
            Hashes.of(outlines)
                + (Repeatability.dependsOnTypes(parsed().text()) ? "analysed" : "")
                + (view.sql().dated() ? "whole days of any range" : "")
                + tables().stream()
                    .filter(this::expires)
                    .map(
                        table ->
                            " expiring "
                                + table
                                + views.retention(table).flatMap(Retention::time).orElse(""))
                    .collect(Collectors.joining()),
            sources.session().zone().getId(),
            List.of(
                    view.kind(),
                    view.incrementalKey(),
                    view.uniqueKey(),
                    view.partitioning(),
                    view.options().clusterBy(),
                    view.options().ttl().isPresent())
                .toString()));
  }

  /** Returns the result for the days from {@code first} to {@code last}, just as it is written. */
  public Dataset<Row> rows(LocalDate first, LocalDate last) {
    return run(sql(first, last));
  }

  /** Returns the result for days that stand for any. Only its plan and its columns are of use. */
  public Dataset<Row> sample() {
    return run(bind(view.sql().sample()));
  }

  /** Marks every day if the tables' columns have changed what the SQL means since a ledger. */
  public StaleDays reshapedSince(Ledger ledger, ViewDependencies now) {
    // Other columns of its own make it a new definition, which is reason enough.
    if (!ledger.columns().keySet().containsAll(now.columns().keySet())) {
      return StaleDays.NONE;
    }
    String[] compared =
        now.columns().keySet().stream()
            .filter(name -> !now.stamps().contains(name))
            .map(Sql::quote)
            .toArray(String[]::new);
    return SchemaChanges.ofView(
        sources,
        tables().stream().map(this::source).toList(),
        ledger,
        viewOf ->
            run(parsed()
                    .replaceTables(
                        table -> viewOf.apply(source(table)), sources.warehouse().catalog()::sql))
                .selectExpr(compared));
  }

  Repeatability repeatability() {
    return new Repeatability(sources.session(), parsed(), new Lazy<>(this::sample));
  }

  String sql(LocalDate first, LocalDate last) {
    return bind(view.sql().render(first, last));
  }

  Dataset<Row> run(String sql) {
    return reading(() -> sources.session().sql(sql));
  }

  /** Runs Spark work on this view. A failure names it. */
  public <T> T reading(Supplier<T> work) {
    try {
      return Failures.during(
          "%s: The view %s cannot be computed".formatted(view.position(), views.nameOf(view)),
          work);
    } catch (UserError e) {
      // Whether SQL fits depends on the tables of the day, so it is a failed run and no bad file.
      throw e.getCause() == null || e.code().kind() != ErrorCode.Kind.INVALID
          ? e
          : new UserError(ErrorCode.VIEW_FAILED, e.getMessage(), e);
    }
  }

  public Session session() {
    return sources.session();
  }

  Warehouse warehouse() {
    return sources.warehouse();
  }

  ParsedSql parsed() {
    return views.parse(view, views.expand(view, view.sql().sample()));
  }

  List<String> columnsOf(TableName table) {
    return List.of(schemaOf(table).fieldNames());
  }

  StructType schemaOf(TableName table) {
    return sources.session().spark().table(sources.of(source(table))).schema();
  }

  boolean inspectable(TableName table) {
    return sources.outline(source(table)).isPresent();
  }

  /** Returns whether a node of the plan is one of the tables. */
  boolean isTable(LogicalPlan node) {
    return node instanceof SubqueryAlias alias && aliases.containsKey(alias.alias());
  }

  TableName tableOf(LogicalPlan node) {
    return requireNonNull(aliases.get(((SubqueryAlias) node).alias()));
  }

  private String bind(String sql) {
    return views
        .parse(view, views.expand(view, sql))
        .replaceTables(
            table -> {
              String alias = sources.of(source(table));
              aliases.put(alias, table);
              return alias;
            },
            sources.warehouse().catalog()::sql);
  }

  /** Returns one of its tables as a source. */
  public Source source(TableName table) {
    return new Source(
        views.nameOf(view).toString(), new Origin.Table(table), Optional.empty(), view.position());
  }

  /** Returns whether a retention applies to one of its tables. */
  boolean expires(TableName table) {
    return view.retention().isPresent() || views.retention(table).isPresent();
  }

  /** Returns SQL for the time that a table's rows expire by, if one is declared and fits. */
  Optional<String> expiryTime(TableName table) {
    Optional<String> time = views.retention(table).flatMap(Retention::time);
    try {
      time.ifPresent(sql -> sources.timeType(source(table), sql));
      return time;
    } catch (UserError e) {
      // The mistake is named by whatever reads that data source.
      RequestContext.checkNotCancelled();
      return Optional.empty();
    }
  }

  DataType typeOf(TableName table, String column) {
    return sources.typeOf(source(table), Sql.quote(column));
  }
}
