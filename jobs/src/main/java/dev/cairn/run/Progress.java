package dev.cairn.run;

import java.time.Duration;
import java.util.Optional;

/** Where a run says how far it is. */
public interface Progress {
  /** Something that the user should see, and that stays on the screen. */
  void line(String text);

  /**
   * Starts a phase that takes the run from one share of its work to another, both between 0 and 1.
   */
  void phase(String text, double from, double to);

  /** Returns an estimate of the time left, once there is one. */
  Optional<Duration> timeLeft();
}
