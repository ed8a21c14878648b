package dev.cairn.platform;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Values by key, each computed once. A computation may ask for other keys, though not in a cycle.
 * One that fails is tried again by the next caller.
 */
public final class Memo<K, V> {
  private final Map<K, Lazy<V>> values = new ConcurrentHashMap<>();

  public V get(K key, Supplier<V> compute) {
    return values.computeIfAbsent(key, unused -> new Lazy<>(compute)).get();
  }

  /** Returns a key's value if it is there already, and does not wait for it. */
  public Optional<V> ifComputed(K key) {
    return Optional.ofNullable(values.get(key)).flatMap(Lazy::ifComputed);
  }
}
