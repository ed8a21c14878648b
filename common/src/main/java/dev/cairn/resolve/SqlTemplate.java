package dev.cairn.resolve;

import dev.cairn.text.Hashes;
import dev.cairn.text.Sql;
import dev.cairn.text.SqlTokens;
import java.util.List;
import java.util.function.Function;

/**
 * SQL text with placeholders, called holes, that are filled when it is rendered.
 *
 * @param pieces the text around the holes, so one more than there are holes
 * @param holes what fills each hole, in order
 */
public record SqlTemplate<T>(List<String> pieces, List<T> holes) {
  public SqlTemplate {
    pieces = List.copyOf(pieces);
    holes = List.copyOf(holes);
    if (pieces.size() != holes.size() + 1) {
      throw new IllegalArgumentException("Pieces do not fit around the holes: " + pieces);
    }
  }

  /** Returns the SQL in parentheses. {@code fill} must return SQL that needs none of its own. */
  public String render(Function<T, String> fill) {
    StringBuilder sql = new StringBuilder(pieces.get(0));
    for (int i = 0; i < holes.size(); i++) {
      sql.append(fill.apply(holes.get(i))).append(pieces.get(i + 1));
    }
    return Sql.enclose(sql.toString());
  }

  /** Returns the same SQL with other things in its holes. */
  public <U> SqlTemplate<U> map(Function<T, U> replace) {
    return new SqlTemplate<>(pieces, holes.stream().map(replace).toList());
  }

  public String hash(Function<T, String> hashOfHole) {
    return Hashes.of(SqlTokens.canonical(render(hole -> "h" + hashOfHole.apply(hole))));
  }
}
