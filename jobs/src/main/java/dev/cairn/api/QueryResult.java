package dev.cairn.api;

import dev.cairn.answer.Answer;
import dev.cairn.answer.CachedAnswer;
import dev.cairn.answer.TableChoice;
import dev.cairn.model.CompleteThrough;
import dev.cairn.platform.JavaValues;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Session;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a query. Nothing is read until one of its methods is called, which has to be before
 * its snapshot is closed. Safe for threads.
 */
public final class QueryResult {
  /** How a query is answered. {@code sql} defines the answer in terms of the sources. */
  record Ways(
      Supplier<Optional<CachedAnswer>> fastCache,
      Supplier<Answer> routed,
      Supplier<Answer> fromSources,
      Supplier<String> sql,
      Supplier<Optional<CompleteThrough>> complete) {}

  private final ProjectSnapshot snapshot;
  private final Ways ways;
  private final ZoneId zone;
  private final UnaryOperator<List<List<@Nullable Object>>> arrange;
  private final Lazy<Optional<CachedAnswer>> cached;
  private final Lazy<Answer> answer;
  private final Lazy<List<List<@Nullable Object>>> rows = new Lazy<>(this::collect);

  /** {@code arrange} puts the collected rows in their order. */
  QueryResult(
      ProjectSnapshot snapshot,
      ZoneId zone,
      UnaryOperator<List<List<@Nullable Object>>> arrange,
      Ways ways) {
    this.zone = zone;
    this.arrange = arrange;
    this.snapshot = snapshot;
    this.ways = ways;
    this.cached = new Lazy<>(ways.fastCache());
    this.answer = new Lazy<>(ways.routed());
  }

  /** Returns the same query as {@code --no-cache} answers it. */
  public QueryResult withoutCache() {
    return new QueryResult(
        snapshot,
        zone,
        arrange,
        new Ways(
            Optional::empty, ways.fromSources(), ways.fromSources(), ways.sql(), ways.complete()));
  }

  public List<String> columns() {
    return snapshot.call(
        () ->
            cached
                .get()
                .map(CachedAnswer::columns)
                .orElseGet(() -> List.of(answer.get().rows().columns())));
  }

  /**
   * Collects the rows, once. Values are numbers, booleans, text, null, and lists and maps of these.
   * Times are ISO 8601 text in the query's time zone. Without an order, a metric query's rows come
   * by time, and then by the other group-bys.
   */
  public List<List<@Nullable Object>> rows() {
    return snapshot.call(rows);
  }

  /** Returns the rows in a private session of Cairn's, not yet computed. */
  public Dataset<Row> dataFrame() {
    return snapshot.call(this::newPlan);
  }

  /** Returns the tables that the rows come from. A source that is no table goes by its own name. */
  public List<String> tablesRead() {
    return snapshot.call(
        () ->
            cached
                .get()
                .map(found -> List.of(found.table().toString()))
                .orElseGet(() -> answer.get().read()));
  }

  /** Returns the last day that is complete in all its sources, if any of them declares one. */
  public Optional<LocalDate> completeThrough() {
    return snapshot.call(ways.complete()).map(CompleteThrough::day);
  }

  /** Returns whether each stored table that was considered is used, and why. */
  public List<TableChoice> choices() {
    return snapshot.call(answer).choices();
  }

  /** Returns the SQL that defines the answer, with secrets masked. */
  public String sql() {
    return redacted(ways.sql());
  }

  /** Returns Spark's physical plan, with secrets masked. */
  public String plan() {
    return redacted(
        () ->
            session()
                .sql("EXPLAIN SELECT * FROM " + session().view(answer.get().rows()))
                .first()
                .getString(0));
  }

  private List<List<@Nullable Object>> collect() {
    List<List<@Nullable Object>> found =
        cached
            .get()
            .map(CachedAnswer::rows)
            .orElseGet(() -> newPlan().collectAsList().stream().map(JavaValues::fieldsOf).toList());
    return arrange.apply(found).stream().map(row -> JavaValues.of(row.stream(), zone)).toList();
  }

  /** Spark's plan remembers a stage that was cancelled, so each attempt gets a plan of its own. */
  private Dataset<Row> newPlan() {
    Dataset<Row> rows = answer.get().rows();
    // Asking for the session makes this thread's jobs those of the calling request.
    var unused = session().spark();
    return rows.selectExpr("*");
  }

  private String redacted(Supplier<String> text) {
    return session().settings().secrets().redact(snapshot.call(text));
  }

  private Session session() {
    return snapshot.store().warehouse().in(zone).session();
  }
}
