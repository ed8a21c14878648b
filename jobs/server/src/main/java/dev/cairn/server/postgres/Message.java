package dev.cairn.server.postgres;

import dev.cairn.error.UserError;
import dev.cairn.server.sql.SqlState;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A message from a client. Reading past its end is a violation of the protocol. */
record Message(char type, ByteBuffer body) {
  int int32() {
    return has(Integer.BYTES).getInt();
  }

  int int16() {
    return Short.toUnsignedInt(has(Short.BYTES).getShort());
  }

  char character() {
    return (char) has(1).get();
  }

  /** Reads text that a zero byte ends. */
  String string() {
    int start = body.position();
    int length = 0;
    while (has(1).get() != 0) {
      length++;
    }
    return text(body.slice(start, length));
  }

  /** Reads a count, and then that many items. */
  <T> List<T> list(Supplier<T> item) {
    return Stream.generate(item).limit(int16()).toList();
  }

  /** Reads bytes with their length before them. Nothing stands for NULL. */
  Optional<ByteBuffer> value() {
    has(Integer.BYTES);
    try {
      return sized(body);
    } catch (IndexOutOfBoundsException e) {
      throw cutShort();
    }
  }

  static Optional<ByteBuffer> sized(ByteBuffer bytes) {
    int length = bytes.getInt();
    if (length == -1) {
      return Optional.empty();
    }
    ByteBuffer value = bytes.slice(bytes.position(), length);
    bytes.position(bytes.position() + length);
    return Optional.of(value);
  }

  static String text(ByteBuffer bytes) {
    try {
      return StandardCharsets.UTF_8.newDecoder().decode(bytes).toString();
    } catch (CharacterCodingException e) {
      throw SqlState.BAD_TEXT.error("The text is not UTF-8. Set the client's encoding to that.");
    }
  }

  private ByteBuffer has(int bytes) {
    if (body.remaining() < bytes) {
      throw cutShort();
    }
    return body;
  }

  private UserError cutShort() {
    return SqlState.PROTOCOL_VIOLATION.error("A message is shorter than its contents.");
  }
}
