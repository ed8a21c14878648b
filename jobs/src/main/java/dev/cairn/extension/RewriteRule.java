package dev.cairn.extension;

import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.error.UserError;
import dev.cairn.model.Origin;
import dev.cairn.model.Project;
import dev.cairn.model.SemanticModel;
import dev.cairn.platform.HostEnvironment;
import dev.cairn.platform.Memo;
import dev.cairn.platform.Session;
import dev.cairn.rewrite.Rewriter;
import dev.cairn.text.SqlTokens;
import java.util.Collections;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.slf4j.LoggerFactory;

/** Hands a session's queries to the rewriter, once {@code spark.cairn.definitions} is set. */
final class RewriteRule extends Rule<LogicalPlan> {
  private static final String PREFIX = "spark.cairn.";
  private static final Set<String> OWN_KEYS = Set.of("definitions", "warehouse", "rewrite");

  /** Rewriting runs queries of its own. */
  private static final ThreadLocal<Boolean> BUSY = ThreadLocal.withInitial(() -> false);

  private final SparkSession session;
  private final Memo<Map<String, String>, Optional<Loaded>> loaded = new Memo<>();

  /** {@code words} are those of the definitions, among which the name of any table in them is. */
  private record Loaded(Cairn cairn, Set<String> words) {}

  RewriteRule(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (BUSY.get()
        || session.conf().get(PREFIX + "definitions", "").isBlank()
        || session.conf().get(Session.REWRITE_KEY, "true").equalsIgnoreCase("false")
        || plan.isStreaming()
        || !plan.resolved()
        || plan instanceof Command) {
      return plan;
    }
    BUSY.set(true);
    try {
      Set<String> tables = Rewriter.namesIn(plan);
      if (tables.isEmpty()) {
        return plan;
      }
      Map<String, String> options = options();
      return loaded
          .get(options, () -> load(options))
          .filter(known -> !Collections.disjoint(known.words(), tables))
          .map(known -> rewrite(plan, known.cairn()))
          .orElse(plan);
    } catch (Exception | LinkageError e) {
      LoggerFactory.getLogger(RewriteRule.class)
          .warn("Cairn leaves a query as it is: {}", e.toString());
      return plan;
    } finally {
      BUSY.remove();
      SparkSession.setActiveSession(session);
    }
  }

  private LogicalPlan rewrite(LogicalPlan plan, Cairn cairn) {
    SparkSession.setActiveSession(session);
    try (ProjectSnapshot snapshot = cairn.snapshot()) {
      Rewriter rewriter = new Rewriter(snapshot.sqlCandidates(), session);
      LogicalPlan rewritten = rewriter.rewrite(plan);
      rewriter
          .choices()
          .forEach(
              choice ->
                  LoggerFactory.getLogger(RewriteRule.class)
                      .info("{}", cairn.platform().settings().secrets().redact(choice.toString())));
      return rewritten;
    }
  }

  private Map<String, String> options() {
    Map<String, String> options = new TreeMap<>();
    HostEnvironment.settingsOf(session)
        .forEach(
            (key, value) -> {
              if (key.startsWith(PREFIX)) {
                options.put(key.substring(PREFIX.length()), value);
              }
            });
    return options;
  }

  /** Definitions that have changed since cannot mislead, because tables are matched by hash. */
  private Optional<Loaded> load(Map<String, String> options) {
    try {
      Cairn.Builder builder =
          Cairn.builder().spark(session).definitions(options.getOrDefault("definitions", ""));
      Optional.ofNullable(options.get("warehouse")).ifPresent(builder::warehouse);
      options.entrySet().stream()
          .filter(option -> !OWN_KEYS.contains(option.getKey()))
          .forEach(option -> builder.set("cairn." + option.getKey(), option.getValue()));
      Cairn cairn = builder.build();
      Project project = cairn.project();
      Set<String> words = new HashSet<>();
      project.views().forEach(view -> words.addAll(SqlTokens.names(view.sql().sample())));
      for (SemanticModel model : project.models()) {
        if (model.source().origin() instanceof Origin.Table table) {
          words.add(table.name().table().toLowerCase(Locale.ROOT));
        }
      }
      return Optional.of(new Loaded(cairn, words));
    } catch (UserError e) {
      LoggerFactory.getLogger(RewriteRule.class)
          .warn("Cairn rewrites no query in this session. {}", e.getMessage());
      return Optional.empty();
    }
  }
}
