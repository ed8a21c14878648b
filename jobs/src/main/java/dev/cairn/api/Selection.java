package dev.cairn.api;

import static java.util.stream.Collectors.joining;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.graph.Graph;
import dev.cairn.graph.Node;
import dev.cairn.graph.ViewNode;
import dev.cairn.model.TableName;
import dev.cairn.model.View;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The materializations and views that a call is for. */
public final class Selection {
  private final List<String> names;
  private final Optional<TableName> output;

  private Selection(List<String> names, Optional<TableName> output) {
    this.names = List.copyOf(names);
    this.output = output;
  }

  public static Selection all() {
    return new Selection(List.of(), Optional.empty());
  }

  /** Takes at least one name. A view also goes by the name of its file. */
  public static Selection of(String... names) {
    if (names.length == 0) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT, "Name a materialization or a view, or select all.");
    }
    return new Selection(List.of(names), Optional.empty());
  }

  /** Returns the same selection of one node, with {@code schema.table} as its main table. */
  public Selection withOutputTable(String table) {
    return new Selection(
        names,
        Optional.of(
            TableName.parse(table)
                .orElseThrow(
                    () ->
                        new UserError(
                            ErrorCode.INVALID_ARGUMENT,
                            "--output-table '%s' is not a table's name. Write schema.table."
                                .formatted(table)))));
  }

  boolean isAll() {
    return names.isEmpty();
  }

  Optional<TableName> output() {
    return output;
  }

  /** A view that is kept nowhere has nothing to report, unless it was asked for. */
  boolean reports(Node node) {
    return !(node instanceof ViewNode target)
        || target.view().kind() != View.Kind.UNSTORED
        || names.stream()
            .anyMatch(
                name ->
                    name.equalsIgnoreCase(target.name())
                        || name.equalsIgnoreCase(target.view().file()));
  }

  List<String> names(Graph graph) {
    List<String> chosen = isAll() ? graph.names() : names;
    if (output.isPresent() && chosen.size() > 1) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "--output-table names one table, so it goes with one --name.");
    }
    return chosen;
  }

  /** Reports the mistakes of all the nodes at once. */
  List<Node> nodes(Graph graph) {
    Map<String, Node> nodes = new LinkedHashMap<>();
    List<UserError> problems = new ArrayList<>();
    for (String name : names(graph)) {
      try {
        Node node = graph.node(name, output);
        Node rival =
            nodes.putIfAbsent(node.nodeStorage().wide().toString().toLowerCase(Locale.ROOT), node);
        if (rival != null && !rival.name().equals(node.name())) {
          problems.add(
              new UserError(
                  ErrorCode.INVALID_DEFINITION,
                  "%s: '%s' and '%s' both write %s. Give one another destination_table."
                      .formatted(
                          node.position(), rival.name(), node.name(), node.nodeStorage().wide())));
        }
      } catch (UserError e) {
        problems.add(e);
      }
    }
    if (!problems.isEmpty()) {
      throw new UserError(
          problems.get(0).code(),
          problems.stream().map(UserError::getMessage).distinct().collect(joining("\n")));
    }
    return List.copyOf(nodes.values());
  }

  /** Does the same, and refuses a project that has none. */
  List<Node> requireNodes(Graph graph) {
    List<Node> nodes = nodes(graph);
    if (nodes.isEmpty()) {
      throw new UserError(
          ErrorCode.INVALID_DEFINITION,
          "The definitions hold no materialization, no saved query and no stored view. Check --definitions.");
    }
    return nodes;
  }
}
