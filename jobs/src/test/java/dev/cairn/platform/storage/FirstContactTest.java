package dev.cairn.platform.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.Test;

class FirstContactTest {
  private final AtomicInteger asked = new AtomicInteger();

  @Test
  void aSilentStoreIsGivenUp() {
    var silent =
        new RawLocalFileSystem() {
          @Override
          public boolean exists(Path path) throws IOException {
            try {
              new CountDownLatch(1).await();
              return true;
            } catch (InterruptedException e) {
              throw new InterruptedIOException();
            }
          }
        };
    assertThatThrownBy(
            () -> new FirstContact(Duration.ofMillis(50)).require(silent, new Path("/a")))
        .isInstanceOf(SocketTimeoutException.class);
  }

  @Test
  void aRefusalIsAnAnswerAndOneIsEnough() throws IOException {
    var strict =
        new RawLocalFileSystem() {
          @Override
          public boolean exists(Path path) throws IOException {
            asked.incrementAndGet();
            throw new AccessDeniedException(path.toString());
          }
        };
    FirstContact contact = new FirstContact(Duration.ofMinutes(1));
    contact.require(strict, new Path("/a"));
    contact.require(strict, new Path("/b"));
    assertThat(asked).hasValue(1);
  }
}
