package dev.cairn.source;

import dev.cairn.catalyst.ViewDefinition;
import dev.cairn.model.TableName;
import dev.cairn.platform.Session;
import dev.cairn.source.sql.ParsedSql;
import dev.cairn.source.sql.Repeatability;
import dev.cairn.text.Hashes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A view of Spark's catalog, whose tables are pinned. */
record PinnedView(Session session, ViewDefinition definition, PinnedQuery query)
    implements PinnedInput {
  /** Returns nothing unless the versions of its tables decide its rows. */
  static Optional<PinnedView> of(
      Session session, Dataset<Row> byName, Function<TableName, PinnedInput> tables) {
    return ViewDefinition.of(byName)
        .map(
            view ->
                new PinnedView(
                    session,
                    view,
                    PinnedQuery.of(
                        new ParsedSql(view.sql()),
                        name -> tables.apply(qualified(session, view, name)))))
        .filter(view -> view.version().isPresent())
        .filter(
            view -> {
              Dataset<Row> rows = view.rows();
              return new Repeatability(session, view.query.sql(), () -> rows).holds();
            });
  }

  private static TableName qualified(Session session, ViewDefinition view, TableName name) {
    List<String> parts = name.parts();
    if (parts.size() == 1) {
      return name.orIn(view.namespace());
    }
    return parts.size() == 3 || name.table().contains("/") || session.hasCatalog(parts.get(0))
        ? name
        : new TableName(Stream.concat(view.namespace().stream().limit(1), parts.stream()).toList());
  }

  /** Returns a hash of its definition, and of those of the views that it reads. */
  String hash() {
    return Hashes.of(definition.hash(), query.viewsHash().orElse(""));
  }

  /** Returns the name of a temporary copy that reads the views which {@code viewOf} names. */
  String over(Function<PinnedInput, String> viewOf) {
    List<String> reads = new ArrayList<>();
    String sql = query.over(viewOf, reads::add);
    String name = "cairn_view_" + Hashes.of(definition.hash(), sql);
    definition.copy(session.spark(), name, sql, reads);
    return name;
  }

  @Override
  public Optional<String> version() {
    List<String> versions =
        query.parts().stream().flatMap(part -> part.version().stream()).toList();
    return versions.size() == query.parts().size()
        ? Optional.of(Hashes.of(hash(), Hashes.of(versions)))
        : Optional.empty();
  }

  @Override
  public Dataset<Row> rows() {
    return session.spark().table(over(part -> session.view(part.rows())));
  }

  @Override
  public long bytes() {
    return query.parts().stream().mapToLong(PinnedInput::bytes).sum();
  }
}
