package dev.cairn.error;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** A reason why a plan must not be carried out. */
public record Refusal(ErrorCode code, String message) {
  /** Throws one error with all the messages and the first code, unless there are none. */
  public static void throwIfAny(List<Refusal> refusals) {
    if (!refusals.isEmpty()) {
      throw new UserError(
          refusals.get(0).code(), refusals.stream().map(Refusal::message).collect(joining("\n")));
    }
  }

  public UserError asError() {
    return new UserError(code, message);
  }
}
