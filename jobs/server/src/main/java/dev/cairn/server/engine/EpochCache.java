package dev.cairn.server.engine;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.cairn.server.live.Epoch;
import dev.cairn.server.live.Request;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Values that hold for an {@link Epoch}, in bounded memory. Of several requests that miss one, one
 * works it out.
 */
final class EpochCache<V> {
  /**
   * @param holds says whether it is still worth using, beyond its epoch
   * @param bytes those of the value and of its key
   */
  record Entry<V>(V value, Epoch epoch, BooleanSupplier holds, long bytes) {}

  private final Cache<Object, Entry<V>> entries;
  private final LoadingCache<Object, ReentrantLock> locks =
      Caffeine.newBuilder().weakValues().build(key -> new ReentrantLock());

  EpochCache(long bytes) {
    entries =
        Caffeine.newBuilder()
            .maximumWeight(bytes)
            .executor(Runnable::run)
            .<Object, Entry<V>>weigher(
                (key, entry) -> (int) Math.min(Integer.MAX_VALUE, entry.bytes()))
            .build();
  }

  Optional<Entry<V>> find(Object key, Request request) {
    Entry<V> entry = entries.getIfPresent(key);
    return entry != null && entry.epoch().serves(request) && entry.holds().getAsBoolean()
        ? Optional.of(entry)
        : Optional.empty();
  }

  Entry<V> get(Object key, Request request, Supplier<Entry<V>> compute) {
    return find(key, request)
        .orElseGet(
            () ->
                request.holding(
                    locks.get(key),
                    () -> find(key, request).orElseGet(() -> put(key, compute.get()))));
  }

  Entry<V> put(Object key, Entry<V> entry) {
    entries.put(key, entry);
    return entry;
  }

  long bytes() {
    return entries.policy().eviction().orElseThrow().weightedSize().orElse(0);
  }
}
