package dev.cairn.table.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.error.UserError;
import dev.cairn.platform.storage.Storage;
import dev.cairn.text.Json;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.api.InitContext;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** Reads the actions of a Delta checkpoint, classic or V2, in the form that commits have. */
final class Checkpoints {
  private static final String SIDECAR = "sidecar";
  private static final Set<String> UNUSED =
      Set.of("stats_parsed", "partitionValues_parsed", "tags");

  private final LogFolder log;
  private final Storage storage;
  private final long version;

  private final boolean withStatistics;

  Checkpoints(LogFolder log, Storage storage, long version, boolean withStatistics) {
    this.withStatistics = withStatistics;
    this.log = log;
    this.storage = storage;
    this.version = version;
  }

  /** Hands over the actions of one kind in a file and its sidecars, and returns how many. */
  long read(Path file, String kind, Consumer<JsonNode> use) {
    List<Path> sidecars = new ArrayList<>();
    LongAdder count = new LongAdder();
    Consumer<JsonNode> each =
        action -> {
          if (action.hasNonNull(kind)) {
            use.accept(action.get(kind));
            count.increment();
          }
        };
    actions(
        file,
        kind,
        each.andThen(
            action -> {
              if (action.hasNonNull(SIDECAR) && kind.equals("add")) {
                sidecars.add(FileActions.read(action.get(SIDECAR)).in(log.sidecars()));
              }
            }));
    sidecars.forEach(sidecar -> actions(sidecar, kind, each));
    return count.sum();
  }

  private void actions(Path file, String kind, Consumer<JsonNode> each) {
    try {
      if (file.getName().endsWith(".json")) {
        log.jsonLines(file, version).forEach(each);
        return;
      }
      try (ParquetReader<Group> reader =
          ParquetReader.builder(new Projection(kind), file)
              .withConf(storage.hadoop())
              .usePageChecksumVerification()
              .build()) {
        for (Group row = reader.read(); row != null; row = reader.read()) {
          each.accept(json(row));
        }
      }
    } catch (UserError e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      if (e instanceof IOException failure && !isAboutContent(failure)) {
        throw new UncheckedIOException(failure);
      }
      // Parquet has no one exception for bytes that it cannot decode.
      throw LogFolder.damaged(file, version, "cannot be read: " + e.getMessage());
    }
  }

  /** Tells a bad file from a store that does not answer. */
  private static boolean isAboutContent(IOException failure) {
    return failure instanceof FileNotFoundException
        || failure instanceof EOFException
        || failure instanceof ChecksumException
        || failure.getStackTrace()[0].getClassName().contains(".parquet.");
  }

  private static JsonNode json(Group group) {
    LogicalTypeAnnotation annotation = group.getType().getLogicalTypeAnnotation();
    ObjectNode object = Json.object();
    if (LogicalTypeAnnotation.listType().equals(annotation)) {
      ArrayNode list = object.arrayNode();
      entries(group).forEach(entry -> list.add(value(entry, 0)));
      return list;
    }
    if (LogicalTypeAnnotation.mapType().equals(annotation)) {
      entries(group).forEach(entry -> object.set(value(entry, 0).asText(), value(entry, 1)));
      return object;
    }
    for (int field = 0; field < group.getType().getFieldCount(); field++) {
      if (group.getFieldRepetitionCount(field) > 0) {
        object.set(group.getType().getFieldName(field), value(group, field));
      }
    }
    return object;
  }

  private static Stream<Group> entries(Group collection) {
    return IntStream.range(0, collection.getFieldRepetitionCount(0))
        .mapToObj(i -> collection.getGroup(0, i));
  }

  /** Numbers come as text, which {@link JsonNode#asLong} reads all the same. */
  private static JsonNode value(Group group, int field) {
    if (group.getFieldRepetitionCount(field) == 0) {
      return JsonNodeFactory.instance.nullNode();
    }
    return group.getType().getType(field).isPrimitive()
        ? JsonNodeFactory.instance.textNode(group.getValueToString(field, 0))
        : json(group.getGroup(field, 0));
  }

  /** Reads one kind of action, as a rule without the statistics that make up most of the file. */
  private final class Projection extends GroupReadSupport {
    private final String kind;

    Projection(String kind) {
      this.kind = kind;
    }

    @Override
    public ReadContext init(InitContext context) {
      List<Type> actions =
          context.getFileSchema().getFields().stream()
              .filter(action -> action.getName().equals(kind) || action.getName().equals(SIDECAR))
              .map(Type::asGroupType)
              .<Type>map(
                  action ->
                      action.withNewFields(
                          action.getFields().stream()
                              .filter(field -> !UNUSED.contains(field.getName()))
                              .filter(field -> withStatistics || !field.getName().equals("stats"))
                              .toList()))
              .toList();
      return new ReadContext(new MessageType("actions", actions));
    }
  }
}
