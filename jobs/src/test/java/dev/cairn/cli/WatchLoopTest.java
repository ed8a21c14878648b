package dev.cairn.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WatchLoopTest {
  @ParameterizedTest
  @CsvSource({
    "100, 2, 100",
    "100, 40, 400",
    "100, 3000, 1000",
    "60000, 2, 60000",
    "60000, 9000, 60000"
  })
  void aSlowLookStretchesAShortPauseUpToASecond(long interval, long look, long pause) {
    assertEquals(
        Duration.ofMillis(pause),
        WatchLoop.pause(Duration.ofMillis(interval), Duration.ofMillis(look)));
  }
}
