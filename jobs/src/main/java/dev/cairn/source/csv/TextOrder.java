package dev.cairn.source.csv;

import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.WindowFrame;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.types.StringType;

/**
 * Refuses a query that asks which is larger of CSV values that look like numbers but are text, as
 * one code among them makes them. By the alphabet, 9 is more than 10.
 */
public final class TextOrder {
  /** The metadata key of such a column. Its value is the refusal. */
  static final String NUMERALS = "cairn.numerals";

  private static final Set<String> ORDERING =
      Set.of(
          "Min",
          "Max",
          "Greatest",
          "Least",
          "LessThan",
          "LessThanOrEqual",
          "GreaterThan",
          "GreaterThanOrEqual");

  /** Whoever cuts or pads a value means it as text. */
  private static final Set<String> AS_TEXT = Set.of("Substring", "Left", "Right", "StringLPad");

  private final Map<ExprId, String> refusals = new HashMap<>();

  private TextOrder() {}

  public static void check(Dataset<Row> query) {
    List<Expression> parts =
        Plans.all(Plans.withoutCtes(Plans.of(query)), node -> false)
            .flatMap(node -> Plans.expressions(node).stream())
            .flatMap(Exprs::all)
            .toList();
    TextOrder order = new TextOrder();
    // Backwards, each column comes before its uses.
    for (int i = parts.size() - 1; i >= 0; i--) {
      order.visit(parts.get(i));
    }
  }

  private void visit(Expression part) {
    if (part instanceof Alias alias) {
      Optional.of(alias.metadata())
          .filter(metadata -> metadata.contains(NUMERALS))
          .map(metadata -> metadata.getString(NUMERALS))
          .or(() -> inChildren(alias))
          .ifPresent(refusal -> refusals.put(alias.exprId(), refusal));
    } else if (ORDERING.contains(part.getClass().getSimpleName())) {
      Optional<String> refusal = inChildren(part);
      if (refusal.isPresent()) {
        throw new UserError(ErrorCode.SOURCE_UNREADABLE, refusal.get());
      }
    }
  }

  private Optional<String> inChildren(Expression part) {
    return Exprs.children(part).stream()
        .filter(child -> !AS_TEXT.contains(child.getClass().getSimpleName()))
        // These two have no type.
        .filter(child -> !(child instanceof WindowSpecDefinition || child instanceof WindowFrame))
        .filter(child -> child.dataType() instanceof StringType)
        .flatMap(
            child ->
                child instanceof Attribute column
                    ? Optional.ofNullable(refusals.get(column.exprId())).stream()
                    : inChildren(child).stream())
        .findFirst();
  }
}
