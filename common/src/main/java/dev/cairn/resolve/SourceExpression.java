package dev.cairn.resolve;

import dev.cairn.text.Hashes;
import dev.cairn.text.SqlTokens;
import dev.cairn.time.Grain;
import java.util.Optional;

/**
 * SQL over the columns of one source.
 *
 * @param grain for a time, what it is truncated to; day and coarser give a DATE
 */
public record SourceExpression(String expr, Optional<Grain> grain) {
  public static SourceExpression of(String expr) {
    return new SourceExpression(expr, Optional.empty());
  }

  public static SourceExpression time(String expr, Grain grain) {
    return new SourceExpression(expr, Optional.of(grain));
  }

  public String hash() {
    return Hashes.of(SqlTokens.canonical(expr), grain.map(Grain::id).orElse(""));
  }
}
