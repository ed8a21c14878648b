package dev.cairn.server.postgres;

import dev.cairn.server.engine.Failure;
import dev.cairn.server.sql.SqlState;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * The messages of one connection. What is sent waits in a buffer until that is full or flushed.
 * Failures to read or write are {@link Lost}.
 */
final class Wire {
  private static final int BUFFER_BYTES = 1 << 16;

  /** The client has gone, or does not speak the protocol. */
  static final class Lost extends RuntimeException {
    private static final long serialVersionUID = 1;

    Lost(IOException cause) {
      super(cause);
    }
  }

  private final DataInputStream in;
  private final OutputStream out;
  private ByteBuffer pending = ByteBuffer.allocate(BUFFER_BYTES);

  /** Where the length of the message that is being written goes. */
  private int lengthAt;

  Wire(InputStream in, OutputStream out) {
    this.in = new DataInputStream(in);
    this.out = out;
  }

  /**
   * Reads a message. It throws a {@link UserError} for one that is too long, after which nothing
   * more can be read.
   */
  Message read(int mostBytes) {
    try {
      return read((char) in.readUnsignedByte(), mostBytes);
    } catch (IOException e) {
      throw new Lost(e);
    }
  }

  /** Reads one of those that open a connection, which have no type. */
  Message readFirst(int mostBytes) {
    try {
      return read('\0', mostBytes);
    } catch (IOException e) {
      throw new Lost(e);
    }
  }

  private Message read(char type, int mostBytes) throws IOException {
    int length = in.readInt();
    if (length < Integer.BYTES || length - Integer.BYTES > mostBytes) {
      throw (length < Integer.BYTES ? SqlState.PROTOCOL_VIOLATION : SqlState.TOO_LARGE)
          .error("A message has to be of up to %d bytes.".formatted(mostBytes));
    }
    byte[] body = new byte[length - Integer.BYTES];
    in.readFully(body);
    return new Message(type, ByteBuffer.wrap(body));
  }

  Wire start(char type) {
    character(type);
    lengthAt = pending.position();
    return int32(0);
  }

  Wire character(char value) {
    room(1).put((byte) value);
    return this;
  }

  Wire int16(int value) {
    room(Short.BYTES).putShort((short) value);
    return this;
  }

  Wire int32(int value) {
    room(Integer.BYTES).putInt(value);
    return this;
  }

  Wire bytes(byte[] value) {
    room(value.length).put(value);
    return this;
  }

  Wire string(String value) {
    return bytes(value.replace('\0', '\uFFFD').getBytes(StandardCharsets.UTF_8)).character('\0');
  }

  void end() {
    pending.putInt(lengthAt, pending.position() - lengthAt);
    if (pending.position() > BUFFER_BYTES / 2) {
      flush();
    }
  }

  /** A fatal one ends the connection. */
  void error(Failure failure, boolean fatal) {
    String severity = fatal ? "FATAL" : "ERROR";
    start('E')
        .character('S')
        .string(severity)
        .character('V')
        .string(severity)
        .character('C')
        .string(failure.sqlState())
        .character('M')
        .string(failure.message())
        .character('\0')
        .end();
    flush();
  }

  void flush() {
    try {
      out.write(pending.array(), 0, pending.position());
      out.flush();
    } catch (IOException e) {
      throw new Lost(e);
    }
    pending =
        pending.capacity() > BUFFER_BYTES ? ByteBuffer.allocate(BUFFER_BYTES) : pending.clear();
  }

  private ByteBuffer room(int bytes) {
    if (pending.remaining() < bytes) {
      pending = ByteBuffer.allocate(2 * (pending.position() + bytes)).put(pending.flip());
    }
    return pending;
  }
}
