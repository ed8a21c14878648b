package dev.cairn.source.csv;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.nio.CharBuffer;

/**
 * Text with every kind of line end as a line feed. The CSV parser knows only one kind at a time.
 */
final class CsvLines extends Reader {
  private final BufferedReader lines;
  private CharBuffer line = CharBuffer.allocate(0);

  CsvLines(BufferedReader lines) {
    this.lines = lines;
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    if (!line.hasRemaining()) {
      String next = lines.readLine();
      if (next == null) {
        return -1;
      }
      line = CharBuffer.wrap((next + "\n").toCharArray());
    }
    int count = Math.min(length, line.remaining());
    line.get(into, offset, count);
    return count;
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }
}
