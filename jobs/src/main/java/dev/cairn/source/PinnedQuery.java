package dev.cairn.source;

import static java.util.Objects.requireNonNull;

import dev.cairn.model.TableName;
import dev.cairn.source.sql.ParsedSql;
import dev.cairn.text.Hashes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** SQL, and what is pinned for each table or view that it names. */
record PinnedQuery(ParsedSql sql, Map<ParsedSql.Mention, PinnedInput> named) {
  static PinnedQuery of(ParsedSql sql, Function<TableName, PinnedInput> tables) {
    Map<ParsedSql.Mention, PinnedInput> named = new LinkedHashMap<>();
    sql.mentions().forEach(mention -> named.put(mention, tables.apply(mention.name())));
    return new PinnedQuery(sql, named);
  }

  /** Returns the tables and files that it reads, itself or through views. */
  List<PinnedInput> parts() {
    return named.values().stream()
        .flatMap(
            input ->
                input instanceof PinnedView view ? view.query().parts().stream() : Stream.of(input))
        .distinct()
        .toList();
  }

  /** Returns a hash of the views that it reads, if it reads any. */
  Optional<String> viewsHash() {
    List<String> hashes =
        named.values().stream()
            .filter(PinnedView.class::isInstance)
            .map(view -> ((PinnedView) view).hash())
            .toList();
    return hashes.isEmpty() ? Optional.empty() : Optional.of(Hashes.of(hashes));
  }

  /**
   * Returns the SQL over the temporary views that {@code viewOf} names, and tells {@code reads} of
   * each that it has.
   */
  String over(Function<PinnedInput, String> viewOf, Consumer<String> reads) {
    return sql.replaceTables(
        mention -> {
          PinnedInput input = requireNonNull(named.get(mention));
          if (mention.timeTravel() && input instanceof PinnedTable pinned) {
            return pinned.table().sql();
          }
          String name = input instanceof PinnedView view ? view.over(viewOf) : viewOf.apply(input);
          reads.accept(name);
          return name;
        });
  }
}
