package dev.cairn.catalyst;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.ConstructorUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import scala.Product;

/**
 * What plans and expressions have in common. A method that takes or returns a {@code Seq} has
 * another signature on each Scala version, so those are called by name.
 */
public final class Trees {
  private Trees() {}

  /** Returns the plans and expressions that a node holds directly. */
  public static List<TreeNode<?>> children(TreeNode<?> node) {
    List<TreeNode<?>> children = new ArrayList<>();
    collect(((Product) node).productIterator(), children);
    return children;
  }

  public static Stream<TreeNode<?>> all(TreeNode<?> node) {
    return Stream.concat(Stream.of(node), children(node).stream().flatMap(Trees::all));
  }

  /** Returns a node's constructor argument. */
  public static Object argument(TreeNode<?> node, int index) {
    return ((Product) node).productElement(index);
  }

  /** Returns a constructor argument that is a collection or an option. */
  public static <T> List<T> arguments(TreeNode<?> node, int index, Class<T> type) {
    return list(argument(node, index), type);
  }

  /** Returns the elements of a Scala collection, as text. */
  public static List<String> strings(Object collection) {
    return list(collection, Object.class).stream().map(String::valueOf).toList();
  }

  /** Returns a copy of a node with one other argument. A Java list stands for a Scala one. */
  public static <T extends TreeNode<?>> T with(Class<T> type, T node, int index, Object value) {
    Object[] arguments = new Object[((Product) node).productArity()];
    Arrays.setAll(arguments, i -> i == index ? scala(value) : argument(node, i));
    return type.cast(node.makeCopy(arguments));
  }

  public static <T> List<T> list(Object collection, Class<T> type) {
    List<T> values = new ArrayList<>();
    var each =
        collection instanceof scala.Option<?> option
            ? option.iterator()
            : ((scala.collection.Iterable<?>) collection).iterator();
    while (each.hasNext()) {
      values.add(type.cast(each.next()));
    }
    return values;
  }

  /** Calls a method by its name. A Java list stands for a Scala one. */
  public static Object call(Object target, String method, Object... arguments) {
    return reflect(() -> MethodUtils.invokeMethod(target, method, scala(arguments)));
  }

  /** Calls a constructor. A Java list stands for a Scala one. */
  public static <T> T make(Class<T> type, Object... arguments) {
    return reflect(() -> ConstructorUtils.invokeConstructor(type, scala(arguments)));
  }

  /** Does the same for a class that not every Spark has. */
  public static Object make(String type, Object... arguments) {
    return make(reflect(() -> Class.forName(type)), arguments);
  }

  /** Something done by reflection. */
  interface Reflective<T> {
    T get() throws ReflectiveOperationException;
  }

  /** A Spark that lacks what is asked for fails as it would without reflection: to link. */
  static <T> T reflect(Reflective<T> action) {
    try {
      return action.get();
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof RuntimeException cause
          ? cause
          : new IllegalStateException(e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.toString(), e);
    }
  }

  private static Object[] scala(Object[] values) {
    return Arrays.stream(values).map(Trees::scala).toArray();
  }

  /** Scala's immutable list is a {@code Seq} on both versions. */
  private static Object scala(Object value) {
    if (!(value instanceof List<?> values)) {
      return value;
    }
    scala.collection.immutable.List<Object> list = scala.collection.immutable.List$.MODULE$.empty();
    for (int i = values.size() - 1; i >= 0; i--) {
      list = new scala.collection.immutable.$colon$colon<>(values.get(i), list);
    }
    return list;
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
