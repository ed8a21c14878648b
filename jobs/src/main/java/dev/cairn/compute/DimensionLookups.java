package dev.cairn.compute;

import static java.util.stream.Collectors.joining;

import dev.cairn.compute.kernel.BatchCache;
import dev.cairn.compute.kernel.CodedDimension;
import dev.cairn.compute.kernel.TextDictionary;
import dev.cairn.model.Origin;
import dev.cairn.model.Source;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Fallback;
import dev.cairn.platform.Memo;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.ForwardingRelations;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.RowsSql;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.source.Sources;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Rewrites the joins of a scan to go through {@link CodedDimension}s, where they can. A join and
 * those that follow from it become one lookup, so the facts meet none of them. It lasts for a run.
 */
public final class DimensionLookups extends ForwardingRelations {
  private static final long MAX_BYTES = 512L << 20;
  private static final Set<String> WHOLE = Set.of("tinyint", "smallint", "int", "bigint");

  private final Sources sources;
  private final Memo<List<Object>, Optional<CodedDimension>> dimensions = new Memo<>();
  private final Map<Source, String> views = new ConcurrentHashMap<>();
  private final Map<Field, Numbered> numbered = new ConcurrentHashMap<>();

  /** A field that has the number of another's text in a dictionary. */
  record Numbered(Field number, TextDictionary dictionary) {}

  public DimensionLookups(Sources sources) {
    super(sources);
    this.sources = sources;
  }

  @Override
  public String of(Facts facts, DaySet days) {
    return sources.scans().of(facts, days);
  }

  @Override
  public String of(Join join) {
    String view = views.get(join.target());
    return view == null ? sources.scans().of(join) : view;
  }

  /**
   * Returns, for any of these fields, one with the same values that is read from these relations.
   */
  UnaryOperator<Field> rewriting(Facts facts, Collection<Field> fields, BatchCache batchCache) {
    Map<Field, Field> rewritten = new HashMap<>();
    for (Join join :
        fields.stream()
            .flatMap(Field::joins)
            .distinct()
            .filter(join -> suits(facts, join))
            .toList()) {
      List<Field> reached =
          fields.stream().distinct().filter(field -> field.joins().anyMatch(join::equals)).toList();
      if (reached.stream().allMatch(field -> followsFrom(join, field))) {
        List<Field> values =
            reached.stream()
                .map(field -> seenFrom(join, field))
                .sorted(Comparator.comparing(Field::hash))
                .toList();
        dimensions
            .get(
                List.of(TrackedInput.targetOf(join), values),
                () -> encode(join, values, batchCache))
            .ifPresent(
                dimension -> {
                  Optional<Join> coded = Optional.of(through(join, dimension));
                  for (Field field : reached) {
                    int index = values.indexOf(seenFrom(join, field));
                    rewritten.put(field, valueOf(coded, dimension, index));
                  }
                });
      }
    }
    return field -> rewritten.getOrDefault(field, field);
  }

  /** Returns how a field that {@link #rewriting} gave can be read as numbers, if it can. */
  Optional<Numbered> numbered(Field field) {
    return Optional.ofNullable(numbered.get(field));
  }

  private Field valueOf(Optional<Join> coded, CodedDimension dimension, int index) {
    Field value = new Field(coded, SourceExpression.of("value" + index));
    TextDictionary dictionary = dimension.dictionaries().get(index);
    if (dictionary != null) {
      Field number = new Field(coded, SourceExpression.of(CodedDimension.number(index)));
      numbered.put(value, new Numbered(number, dictionary));
    }
    return value;
  }

  /** Returns whether the row that a join finds is all that decides a field. */
  private static boolean followsFrom(Join first, Field field) {
    return field
        .join()
        .filter(
            join ->
                join.equals(first)
                    || TrackedInput.fieldsOf(join).allMatch(left -> followsFrom(first, left)))
        .isPresent();
  }

  /** Returns such a field as it would be if the rows of that join were the facts. */
  private static Field seenFrom(Join first, Field field) {
    return new Field(
        field
            .join()
            .filter(join -> !join.equals(first))
            .map(
                join ->
                    new Join(
                        join.target(),
                        join.keys().stream()
                            .map(key -> new Join.Key(seenFrom(first, key.left()), key.right()))
                            .toList(),
                        join.validity()
                            .map(
                                valid ->
                                    new Join.Validity(
                                        seenFrom(first, valid.at()), valid.start(), valid.end())))),
        field.term());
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

  private Optional<CodedDimension> encode(Join join, List<Field> fields, BatchCache batchCache) {
    // These rows are read whole, so they need no time.
    Facts target = new Facts(join.target(), "NULL", Grain.DAY);
    RowsSql rows = new RowsSql(target, this);
    UnaryOperator<Field> rewrite = rewriting(target, fields, batchCache);
    String key = rows.column(Field.own(SourceExpression.of(asLong(join.keys().get(0).right()))));
    String values =
        IntStream.range(0, fields.size())
            .mapToObj(i -> rows.column(rewrite.apply(fields.get(i))) + " AS value" + i)
            .collect(joining(", "));
    // This works out every row, and one that no fact is joined to may fail.
    return Fallback.attemptOptional(
        () ->
            CodedDimension.of(
                sources
                    .session()
                    .sql("SELECT %s, struct(%s) FROM %s".formatted(key, values, rows.fromAll())),
                batchCache));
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
