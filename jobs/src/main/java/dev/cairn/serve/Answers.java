package dev.cairn.serve;

import static dev.cairn.text.Sql.quote;

import dev.cairn.lake.Engine;
import dev.cairn.model.Origin;
import dev.cairn.model.Source;
import dev.cairn.resolve.Question;
import dev.cairn.resolve.Relations;
import dev.cairn.source.Sources;
import dev.cairn.text.Sql;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Computes the answers to queries from the sources, each of which is read at one version. */
public final class Answers {
  private final Engine engine;
  private final Sources sources;

  public Answers(Engine engine) {
    this.engine = engine;
    this.sources = new Sources(engine);
  }

  public Answer answer(Question question) {
    List<String> read =
        question.sources().stream()
            .map(
                source ->
                    source.origin() instanceof Origin.Table table
                        ? table.name().toString()
                        : source.name())
            .distinct()
            .sorted()
            .toList();
    Dataset<Row> rows = engine.spark().sql(question.sql(sources));
    return new Answer(rows, read, RepeatedKeys.check(question, sources));
  }

  /** Returns the SQL of a query for people to read, with sources named as their definitions do. */
  public String explain(Question question) {
    return question.sql(
        new Relations() {
          @Override
          public String of(Source source) {
            if (source.origin() instanceof Origin.Table table) {
              return table.name().sql();
            }
            return source.origin() instanceof Origin.Query query
                ? Sql.enclose(query.sql())
                : quote(source.name());
          }

          @Override
          public TimeType timeType(Source source, String expr) {
            return sources.timeType(source, expr);
          }
        });
  }

  /** Returns Spark's physical plan for a query. */
  public String plan(Question question) {
    String view = engine.view(engine.spark().sql(question.sql(sources)));
    return engine.spark().sql("EXPLAIN SELECT * FROM " + view).first().getString(0);
  }
}
