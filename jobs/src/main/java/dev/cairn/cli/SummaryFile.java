package dev.cairn.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.loader.DefinitionFiles;
import dev.cairn.platform.Failures;
import dev.cairn.platform.storage.Storage;
import dev.cairn.text.Json;
import java.nio.file.Paths;
import java.time.Duration;
import java.time.Instant;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** The file that {@code --summary} asks for, which tells a scheduler how a command ended. */
final class SummaryFile {
  private final Instant started = Instant.now();
  private final ObjectNode json = Json.object();
  private final ArrayNode errors;
  private final String file;
  private @Nullable Storage storage;

  SummaryFile(String command, String file) {
    this.file = file;
    json.put("command", command)
        .put("version", BuildVersion.build())
        .put("outcome", "running")
        .putNull("status")
        .put("started", started.toString());
    this.errors = json.putArray("errors");
    json.putArray("error_codes");
  }

  /** Replaces an earlier run's summary, and so finds a bad path before the work. */
  void start(Storage files) {
    storage = files;
    write();
  }

  synchronized void result(JsonNode result) {
    json.set("result", result);
  }

  synchronized void error(ErrorCode code, String message) {
    errors.add(message);
    json.withArray("error_codes").add(code.name());
  }

  synchronized void end(int status) {
    json.put("outcome", outcome(status))
        .put("status", status)
        .put("seconds", Duration.between(started, Instant.now()).toMillis() / 1000.0);
    write();
  }

  private static String outcome(int status) {
    if (status == ErrorCode.Kind.LOCKED.status()) {
      return "locked";
    }
    if (status == ErrorCode.Kind.TIMED_OUT.status()) {
      return "timed_out";
    }
    return status == 0 ? "done" : "failed";
  }

  private void write() {
    // A write that failed is not tried again.
    Storage files = storage;
    storage = null;
    if (files != null) {
      Path path =
          DefinitionFiles.hasScheme(file) ? new Path(file) : new Path(Paths.get(file).toUri());
      try {
        files.replace(path, Json.write(json));
      } catch (RuntimeException e) {
        UserError known = Failures.explain(e).orElseThrow(() -> e);
        throw new UserError(known.code(), "--summary: " + known.getMessage(), e);
      }
      storage = files;
    }
  }
}
