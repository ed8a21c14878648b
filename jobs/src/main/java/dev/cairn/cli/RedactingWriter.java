package dev.cairn.cli;

import dev.cairn.config.Secrets;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import org.apache.commons.io.output.WriterOutputStream;

/** Masks secrets in what is written to it. It works line by line, so that none is cut in two. */
final class RedactingWriter extends Writer {
  private final Writer target;
  private final boolean flushesPartOfLine;
  private final StringBuilder pending = new StringBuilder();

  private RedactingWriter(Writer target, boolean flushesPartOfLine) {
    this.target = target;
    this.flushesPartOfLine = flushesPartOfLine;
  }

  /** For Cairn's own messages, among which a progress bar has no line end. */
  static PrintWriter forMessages(Writer target) {
    return new PrintWriter(new RedactingWriter(target, /* flushesPartOfLine= */ true), true);
  }

  /** For what libraries print and log. They flush wherever their buffer ends. */
  static PrintStream forLibraries(Writer target) {
    try {
      return new PrintStream(
          WriterOutputStream.builder()
              .setWriter(new RedactingWriter(target, /* flushesPartOfLine= */ false))
              .setCharset(StandardCharsets.UTF_8)
              .get(),
          true,
          StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public synchronized void write(char[] text, int offset, int length) {
    pending.append(text, offset, length);
  }

  @Override
  public synchronized void flush() throws IOException {
    pass(flushesPartOfLine ? pending.length() : pending.lastIndexOf("\n") + 1);
  }

  @Override
  public synchronized void close() throws IOException {
    pass(pending.length());
  }

  private void pass(int end) throws IOException {
    target.write(Secrets.latest().redact(pending.substring(0, end)));
    pending.delete(0, end);
    target.flush();
  }
}
