package dev.cairn.check;

import dev.cairn.error.UserError;
import dev.cairn.graph.Graph;
import dev.cairn.model.View;
import dev.cairn.source.Sources;
import dev.cairn.view.ViewAnalyzer;
import dev.cairn.view.ViewQuery;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Finds what is wrong with a project's views, without computing any. */
public final class ViewCheck {
  private ViewCheck() {}

  /** Returns the problems that show without Spark: syntax, names that clash, and cycles. */
  public static List<String> offline(Graph graph) {
    Set<String> problems =
        each(graph, view -> graph.withUpstream(List.of(graph.target(view, Optional.empty()))));
    return List.copyOf(problems);
  }

  /** Returns the tables and columns that are missing, and the settings that do not fit. */
  public static List<String> problems(Graph graph, Sources sources) {
    return List.copyOf(
        each(
            graph,
            view -> {
              ViewQuery query = new ViewQuery(sources, graph.views(), view);
              return view.stored() ? new ViewAnalyzer(query) : query.sample();
            }));
  }

  private static Set<String> each(Graph graph, Function<View, Object> check) {
    Set<String> problems = new LinkedHashSet<>();
    for (View view : graph.views().all()) {
      try {
        var unused = check.apply(view);
      } catch (UserError e) {
        problems.add(e.getMessage());
      }
    }
    return problems;
  }
}
