package dev.cairn.server.http;

import dev.cairn.error.ErrorCode;
import dev.cairn.server.engine.Failure;
import dev.cairn.text.Json;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** What a request is answered with. */
record Reply(int status, String type, ByteBuffer body) {
  static Reply json(int status, Object value) {
    return text(status, "application/json", Json.write(value));
  }

  static Reply text(int status, String type, String body) {
    return new Reply(status, type + "; charset=utf-8", StandardCharsets.UTF_8.encode(body));
  }

  static Reply of(Failure failure) {
    int status =
        switch (failure.code()) {
          case NOT_AUTHENTICATED -> 401;
          case BUSY -> 429;
          case TOO_LARGE, UNREADABLE_VALUE, CANNOT_ANSWER, NOT_COMPLETE -> 400;
          case TIMED_OUT -> 504;
          case INTERNAL_ERROR -> 500;
          default -> failure.code().kind() == ErrorCode.Kind.INVALID ? 400 : 503;
        };
    return json(status, failure.json());
  }

  static Reply refusal(int status, ErrorCode code, String message) {
    return json(status, Json.object().put("error", message).put("code", code.name()));
  }
}
