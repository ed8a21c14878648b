package dev.cairn.catalyst;

import dev.cairn.text.Hashes;
import dev.cairn.text.Json;
import java.util.Arrays;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.TemporaryViewRelation;
import org.apache.spark.sql.catalyst.plans.logical.View;

/**
 * A view as Spark's catalog keeps it. Besides its SQL, it has fixed columns, and the settings of
 * the session that made it, such as the time zone.
 */
public final class ViewDefinition {
  private final CatalogTable view;

  private ViewDefinition(CatalogTable view) {
    this.view = view;
  }

  /** Returns the view that some rows are, unless their plan has more to it. */
  public static Optional<ViewDefinition> of(Dataset<Row> rows) {
    return Plans.unaliased(Plans.of(rows)) instanceof View found
            && found.desc().viewText().isDefined()
        ? Optional.of(new ViewDefinition(found.desc()))
        : Optional.empty();
  }

  public String sql() {
    return view.viewText().get();
  }

  /** Returns the catalog and the schema in which its short names are looked up. */
  public List<String> namespace() {
    return Trees.strings(Trees.call(view, "viewCatalogAndNamespace"));
  }

  /** Returns a hash of all that decides its rows, given those of its tables. */
  public String hash() {
    return Hashes.of(
        sql(),
        view.schema().catalogString(),
        Hashes.ofUnordered(
            Trees.strings(view.properties()).stream().filter(entry -> entry.startsWith("(view."))));
  }

  /**
   * Makes a temporary view that is this one but for its SQL, which may read some other temporary
   * views.
   */
  public void copy(SparkSession spark, String name, String sql, Collection<String> reads) {
    Object properties =
        Trees.call(
            view.properties(),
            "updated",
            CatalogTable.VIEW_REFERRED_TEMP_VIEW_NAMES(),
            Json.write(reads.stream().map(List::of).toList()));
    IdentityHashMap<Object, Object> replaced = new IdentityHashMap<>();
    replaced.put(view.identifier(), new org.apache.spark.sql.catalyst.TableIdentifier(name));
    replaced.put(view.viewText(), scala.Option.apply(sql));
    replaced.put(view.properties(), properties);
    Object[] arguments = new Object[view.productArity()];
    Arrays.setAll(
        arguments, i -> replaced.getOrDefault(view.productElement(i), view.productElement(i)));
    spark
        .sessionState()
        .catalog()
        .createTempView(
            name,
            new TemporaryViewRelation(
                Trees.make(CatalogTable.class, arguments), scala.Option.empty()),
            /* overrideIfExists= */ true);
  }
}
