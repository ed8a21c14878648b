package dev.cairn.source;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import scala.Product;

/** Walks Catalyst's trees through methods that are the same on Scala 2.12 and 2.13. */
final class Trees {
  private Trees() {}

  /** Returns the plans and expressions that a node holds directly. */
  static List<TreeNode<?>> children(TreeNode<?> node) {
    List<TreeNode<?>> children = new ArrayList<>();
    collect(((Product) node).productIterator(), children);
    return children;
  }

  static Stream<TreeNode<?>> all(TreeNode<?> node) {
    return Stream.concat(Stream.of(node), children(node).stream().flatMap(Trees::all));
  }

  /** Returns a node's constructor argument. */
  static Object argument(TreeNode<?> node, int index) {
    return ((Product) node).productElement(index);
  }

  /** Returns the elements of a Scala collection, as text. */
  static List<String> strings(Object collection) {
    List<String> strings = new ArrayList<>();
    for (var values = ((scala.collection.Iterable<?>) collection).iterator(); values.hasNext(); ) {
      strings.add(String.valueOf(values.next()));
    }
    return strings;
  }

  private static void collect(scala.collection.Iterator<?> values, List<TreeNode<?>> nodes) {
    while (values.hasNext()) {
      Object value = values.next();
      if (value instanceof TreeNode<?> node) {
        nodes.add(node);
      } else if (value instanceof scala.collection.Iterable<?> many) {
        collect(many.iterator(), nodes);
      } else if (value instanceof Product wrapper) {
        collect(wrapper.productIterator(), nodes);
      }
    }
  }
}
