package dev.cairn.source;

import static dev.cairn.text.Sql.quote;

import dev.cairn.model.TableName;
import dev.cairn.text.SqlTokens;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.SparkSqlParser;

/**
 * A query as Spark's parser sees it: the tables it names, and whether it always gives the same
 * rows.
 */
public final class ParsedSql {
  private static final Set<String> UNREPEATABLE =
      Set.of(
          "rand",
          "randn",
          "random",
          "randstr",
          "uniform",
          "uuid",
          "shuffle",
          "now",
          "curdate",
          "current_date",
          "current_time",
          "current_timestamp",
          "localtimestamp",
          "current_user",
          "session_user",
          "user",
          "monotonically_increasing_id",
          "spark_partition_id",
          "input_file_name",
          "reflect",
          "try_reflect",
          "java_method");
  private static final Pattern CLOCK =
      Pattern.compile(
          "\\b(current_(date|time|timestamp|user)|tablesample|unix_timestamp \\( \\))(?!\\w)|"
              + "\\b(date|timestamp\\w*) (\\( )?'(now|today|yesterday|tomorrow)'|'(now|today|yesterday|tomorrow)' as (date|timestamp)");

  /**
   * One mention of a table, from {@code start} up to {@code end} in code points.
   *
   * @param timeTravel whether the query itself picks the version
   */
  record Mention(TableName name, int start, int end, boolean aliased, boolean timeTravel) {}

  private final String sql;
  private final TreeNode<?> plan;
  private final List<Mention> mentions = new ArrayList<>();

  public ParsedSql(String sql) {
    this.sql = sql;
    this.plan = new SparkSqlParser().parseQuery(sql);
    findTables(plan, "", Set.of());
    mentions.sort(Comparator.comparingInt(Mention::start));
  }

  List<Mention> mentions() {
    return mentions;
  }

  /**
   * Returns the query with each table's name replaced. Columns can still be qualified by the old
   * name.
   */
  String replaceTables(Function<Mention, String> replacement) {
    StringBuilder text = new StringBuilder();
    int done = 0;
    for (Mention mention : mentions) {
      text.append(sql, done, sql.offsetByCodePoints(0, mention.start()))
          .append(replacement.apply(mention));
      if (!mention.aliased() && !mention.timeTravel()) {
        text.append(" AS ").append(quote(mention.name().table()));
      }
      done = sql.offsetByCodePoints(0, mention.end());
    }
    return text.append(sql.substring(done)).toString();
  }

  /** Returns false if the query uses the clock, chance, or a function that is not Spark's own. */
  public boolean repeatable() {
    boolean builtIn =
        Trees.all(plan)
            .filter(node -> node.nodeName().equals("UnresolvedFunction"))
            .map(
                call ->
                    String.join(".", Trees.strings(Trees.argument(call, 0)))
                        .toLowerCase(Locale.ROOT))
            .allMatch(
                name ->
                    !UNREPEATABLE.contains(name)
                        && FunctionRegistry.builtin().functionExists(new FunctionIdentifier(name)));
    boolean hidesTables =
        Trees.all(plan).anyMatch(node -> node.nodeName().equals("PlanWithUnresolvedIdentifier"));
    return builtIn
        && !hidesTables
        && !CLOCK.matcher(SqlTokens.canonical(sql).toLowerCase(Locale.ROOT)).find();
  }

  /** Returns whether the query names any table but those given. */
  public boolean readsOtherThan(String table) {
    return mentions.stream().anyMatch(mention -> !mention.name().toString().equals(table));
  }

  private void findTables(TreeNode<?> node, String parent, Set<String> ctes) {
    List<TreeNode<?>> children = Trees.children(node);
    if (node.nodeName().equals("UnresolvedRelation")) {
      List<String> parts = Trees.strings(Trees.argument(node, 0));
      if (parts.size() > 1 || !ctes.contains(parts.get(0).toLowerCase(Locale.ROOT))) {
        mentions.add(
            new Mention(
                new TableName(parts),
                (Integer) node.origin().startIndex().get(),
                (Integer) node.origin().stopIndex().get() + 1,
                Set.of("SubqueryAlias", "UnresolvedSubqueryColumnAliases", "Sample")
                    .contains(parent),
                parent.equals("RelationTimeTravel")));
      }
    } else if (node.nodeName().equals("UnresolvedWith")) {
      // The body comes first. Each definition sees only those before it.
      Set<String> visible = new HashSet<>(ctes);
      for (TreeNode<?> definition : children.subList(1, children.size())) {
        findTables(definition, "", Set.copyOf(visible));
        visible.add(((SubqueryAlias) definition).alias().toLowerCase(Locale.ROOT));
      }
      findTables(children.get(0), "", visible);
    } else {
      children.forEach(child -> findTables(child, node.nodeName(), ctes));
    }
  }
}
