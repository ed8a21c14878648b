package dev.cairn.compute;

import static java.util.stream.Collectors.joining;

import dev.cairn.compute.kernel.BatchCache;
import dev.cairn.compute.kernel.CodedDimension;
import dev.cairn.model.Origin;
import dev.cairn.model.Source;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Memo;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.resolve.SourceRelations;
import dev.cairn.resolve.TimeSql;
import dev.cairn.source.Sources;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Rewrites the joins of a scan to go through {@link CodedDimension}s, where they can. It lasts for
 * a run.
 */
public final class DimensionLookups implements SourceRelations {
  private static final long MAX_BYTES = 512L << 20;
  private static final Set<String> WHOLE = Set.of("tinyint", "smallint", "int", "bigint");

  private final Sources sources;
  private final Memo<List<Object>, Optional<CodedDimension>> dimensions = new Memo<>();
  private final Map<Source, String> views = new ConcurrentHashMap<>();

  public DimensionLookups(Sources sources) {
    this.sources = sources;
  }

  @Override
  public String of(Source source) {
    String view = views.get(source);
    return view == null ? sources.of(source) : view;
  }

  @Override
  public DaySet days(Source source, UnaryOperator<String> query) {
    return sources.days(source, query);
  }

  @Override
  public boolean decidesAlike(String filter) {
    return sources.decidesAlike(filter);
  }

  @Override
  public TimeType timeType(Source source, String expr) {
    return sources.timeType(source, expr);
  }

  /**
   * Returns, for any of these fields, one with the same values that is read from these relations.
   */
  UnaryOperator<Field> rewriting(Facts facts, Collection<Field> fields, BatchCache batchCache) {
    Map<Field, Field> rewritten = new HashMap<>();
    Set<Join> onTheWay =
        fields.stream()
            .flatMap(field -> field.joins().filter(join -> !field.join().equals(Optional.of(join))))
            .collect(Collectors.toSet());
    Map<Join, List<Field>> byJoin =
        fields.stream()
            .distinct()
            .filter(field -> field.join().isPresent())
            .collect(Collectors.groupingBy(field -> field.join().get()));
    byJoin.forEach(
        (join, own) -> {
          if (!onTheWay.contains(join) && suits(facts, join)) {
            List<SourceExpression> terms =
                own.stream()
                    .map(Field::term)
                    .sorted(Comparator.comparing(SourceExpression::hash))
                    .toList();
            dimensions
                .get(
                    List.of(TrackedInput.targetOf(join), terms),
                    () -> encode(join, terms, batchCache))
                .map(dimension -> through(join, dimension))
                .ifPresent(
                    coded ->
                        own.forEach(
                            field ->
                                rewritten.put(
                                    field,
                                    new Field(
                                        Optional.of(coded),
                                        SourceExpression.of(
                                            "value" + terms.indexOf(field.term()))))));
          }
        });
    return field -> rewritten.getOrDefault(field, field);
  }

  private boolean suits(Facts facts, Join join) {
    Join.Key key = join.keys().get(0);
    return join.keys().size() == 1
        && join.validity().isEmpty()
        && key.left().join().isEmpty()
        && whole(facts.source(), key.left().term())
        && whole(join.target(), key.right())
        && sources.bytes(join.target()) <= MAX_BYTES;
  }

  private boolean whole(Source source, SourceExpression term) {
    return term.grain().isEmpty()
        && WHOLE.contains(sources.typeOf(source, term.expr()).catalogString());
  }

  private Optional<CodedDimension> encode(
      Join join, List<SourceExpression> terms, BatchCache batchCache) {
    String values =
        IntStream.range(0, terms.size())
            .mapToObj(i -> TimeSql.term(join.target(), terms.get(i), sources) + " AS value" + i)
            .collect(joining(", "));
    String query =
        "SELECT %s, struct(%s) FROM %s"
            .formatted(asLong(join.keys().get(0).right()), values, sources.of(join.target()));
    return CodedDimension.of(sources.session().sql(query), batchCache);
  }

  private Join through(Join join, CodedDimension dimension) {
    Source codes =
        new Source(
            join.target().name(),
            new Origin.Query("TABLE " + dimension.view()),
            Optional.empty(),
            join.target().position());
    views.put(codes, dimension.view());
    SourceExpression code =
        SourceExpression.of(
            dimension.function() + "(" + asLong(join.keys().get(0).left().term()) + ")");
    return new Join(
        codes,
        List.of(new Join.Key(Field.own(code), SourceExpression.of(CodedDimension.CODE))),
        Optional.empty());
  }

  private static String asLong(SourceExpression key) {
    return "CAST(" + Sql.enclose(key.expr()) + " AS BIGINT)";
  }
}
