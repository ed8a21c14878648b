package dev.cairn.refresh;

import dev.cairn.freshness.Assessment;
import java.time.Duration;
import java.util.Optional;

/** Where a run says how far it is. */
public interface Progress {

  /** Says nothing. */
  Progress NONE = new Progress() {};

  /** Something that the user should see, and that stays on the screen. */
  default void line(String text) {}

  /**
   * Starts a phase that takes the run from one share of its work to another, both between 0 and 1.
   */
  default void phase(String text, double from, double to) {}

  /** Returns an estimate of the time left, once there is one. */
  default Optional<Duration> timeLeft() {
    return Optional.empty();
  }

  /** Hears each plan before it is carried out. */
  default void planned(Assessment assessment) {}
}
