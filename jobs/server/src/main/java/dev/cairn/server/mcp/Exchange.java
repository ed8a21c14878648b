package dev.cairn.server.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.platform.RequestContext;
import dev.cairn.text.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.io.input.TeeInputStream;
import org.apache.commons.io.output.TeeOutputStream;

/**
 * The two streams of one client. The SDK drops the answers that are still due when its input ends,
 * so the end is held back until each call has had its answer.
 */
final class Exchange {
  /** An answer that never comes must not keep the process alive. */
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private final InputStream in;
  private final OutputStream out;
  private final Set<JsonNode> unanswered = new HashSet<>();
  private final CountDownLatch ended = new CountDownLatch(1);

  Exchange(InputStream in, OutputStream out) {
    this.in = in;
    this.out = out;
  }

  InputStream input() {
    return new ProxyInputStream(new TeeInputStream(in, new Messages(this::asked))) {
      @Override
      protected void afterRead(int bytes) {
        if (bytes < 0) {
          awaitAnswers();
          ended.countDown();
        }
      }

      @Override
      public void close() {
        ended.countDown();
      }
    };
  }

  OutputStream output() {
    return new TeeOutputStream(out, new Messages(this::answered));
  }

  void awaitEnd() {
    try {
      while (!ended.await(200, TimeUnit.MILLISECONDS)) {
        RequestContext.checkNotCancelled();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void asked(JsonNode message) {
    if (message.has("method") && message.hasNonNull("id")) {
      unanswered.add(message.path("id"));
    }
  }

  private synchronized void answered(JsonNode message) {
    unanswered.remove(message.path("id"));
    notifyAll();
  }

  private synchronized void awaitAnswers() {
    long end = System.nanoTime() + PATIENCE.toNanos();
    try {
      while (!unanswered.isEmpty() && end - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
      }
      out.flush();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Hands over each line that is a JSON object. */
  private static final class Messages extends OutputStream {
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private final Consumer<JsonNode> use;

    Messages(Consumer<JsonNode> use) {
      this.use = use;
    }

    @Override
    public void write(int character) {
      if (character != '\n') {
        line.write(character);
        return;
      }
      Json.objectIn(line.toString(StandardCharsets.UTF_8)).ifPresent(use);
      line.reset();
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      for (int i = offset; i < offset + length; i++) {
        write(bytes[i]);
      }
    }
  }
}
