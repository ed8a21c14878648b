package dev.cairn.lake;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Values by key, each computed once. A computation may ask for other keys. */
public final class Memo<K, V> {
  private final Map<K, Lazy<V>> values = new ConcurrentHashMap<>();

  public V get(K key, Supplier<V> compute) {
    return values.computeIfAbsent(key, unused -> new Lazy<>(compute)).get();
  }
}
