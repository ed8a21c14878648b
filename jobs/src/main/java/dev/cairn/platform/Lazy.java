package dev.cairn.platform;

import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that is computed once, when a thread first needs it. */
public final class Lazy<T> implements Supplier<T> {
  private final Supplier<T> compute;
  private volatile @Nullable T value;

  public Lazy(Supplier<T> compute) {
    this.compute = compute;
  }

  @Override
  public synchronized T get() {
    T known = value;
    if (known == null) {
      known = compute.get();
      value = known;
    }
    return known;
  }

  /** Returns the value if it is there already, and does not wait for it. */
  public Optional<T> ifComputed() {
    return Optional.ofNullable(value);
  }
}
