package dev.cairn.source;

import dev.cairn.error.UserError;
import dev.cairn.model.Source;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.resolve.SpineGaps;
import dev.cairn.resolve.TimeSql;
import dev.cairn.text.Sql;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Keeps a join from counting a fact twice. A key has to be unique in the type that it is compared
 * in: the texts 7 and 007 are one key to a fact that holds a number.
 */
public final class UniqueKeyCheck {
  private static final Set<DataType> WHOLE =
      Set.of(DataTypes.ByteType, DataTypes.ShortType, DataTypes.IntegerType, DataTypes.LongType);

  private final Function<Source, Sources> sources;

  /** {@code sources} gives what reads each source. */
  public UniqueKeyCheck(Function<Source, Sources> sources) {
    this.sources = sources;
  }

  /** Refuses a join whose target has two rows for one fact. */
  public void requireUnique(Facts facts, Join join) {
    sources.apply(join.target()).requireUnique(join);
    requireUniqueAsCompared(facts, join);
  }

  /**
   * Does the same for a target whose keys are known to be unique in their own type. It reads no row
   * unless the join converts them, or is to a calendar, which also has to be whole.
   */
  public void requireUniqueAsCompared(Facts facts, Join join) {
    SpineGaps.requireNone(join, sources.apply(join.target()));
    List<Join.Key> keys = join.keys().stream().map(key -> compared(facts, join, key)).toList();
    if (keys.equals(join.keys())) {
      return;
    }
    try {
      sources.apply(join.target()).requireUnique(new Join(join.target(), keys, join.validity()));
    } catch (UserError e) {
      throw new UserError(
          e.code(),
          "%s\nThe key of source '%s' is converted, since it is joined to a key of another type. Give both an expr of one type."
              .formatted(e.getMessage(), join.target().name()),
          e);
    }
  }

  /** Returns whether keys of these types are equal in either just when they are in the other. */
  static boolean compareAlike(DataType one, DataType other) {
    return one.catalogString().equals(other.catalogString())
        || (WHOLE.contains(one) && WHOLE.contains(other));
  }

  private Join.Key compared(Facts facts, Join join, Join.Key key) {
    if (key.right().grain().isPresent()) {
      return key;
    }
    Source near = key.left().join().map(Join::target).orElse(facts.source());
    Sources far = sources.apply(join.target());
    DataType left =
        sources
            .apply(near)
            .typeOf(near, TimeSql.term(near, key.left().term(), sources.apply(near)));
    DataType right = far.typeOf(join.target(), key.right().expr());
    if (compareAlike(left, right)) {
      return key;
    }
    // Spark finds the type of a comparison by the rule that it has for coalesce.
    String value = Sql.enclose(key.right().expr());
    DataType common =
        far.typeOf(join.target(), "coalesce(%s, CAST(NULL AS %s))".formatted(value, left.sql()));
    return compareAlike(common, right)
        ? key
        : new Join.Key(
            key.left(), SourceExpression.of("CAST(%s AS %s)".formatted(value, common.sql())));
  }
}
