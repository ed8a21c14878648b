package dev.cairn.publish;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.storage.v1.ArrowRecordBatch;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.storage.v1.ArrowSchema;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.storage.v1.BigQueryReadGrpc;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.storage.v1.CreateReadSessionRequest;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.storage.v1.ReadRowsRequest;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.storage.v1.ReadRowsResponse;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.storage.v1.ReadSession;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.storage.v1.ReadStream;
import com.google.cloud.spark.bigquery.repackaged.com.google.protobuf.ByteString;
import com.google.cloud.spark.bigquery.repackaged.io.grpc.Status;
import com.google.cloud.spark.bigquery.repackaged.io.grpc.stub.StreamObserver;
import com.google.cloud.spark.bigquery.repackaged.org.apache.arrow.memory.RootAllocator;
import com.google.cloud.spark.bigquery.repackaged.org.apache.arrow.vector.BigIntVector;
import com.google.cloud.spark.bigquery.repackaged.org.apache.arrow.vector.DateDayVector;
import com.google.cloud.spark.bigquery.repackaged.org.apache.arrow.vector.FieldVector;
import com.google.cloud.spark.bigquery.repackaged.org.apache.arrow.vector.TimeStampMicroTZVector;
import com.google.cloud.spark.bigquery.repackaged.org.apache.arrow.vector.VarCharVector;
import com.google.cloud.spark.bigquery.repackaged.org.apache.arrow.vector.VectorSchemaRoot;
import com.google.cloud.spark.bigquery.repackaged.org.apache.arrow.vector.VectorUnloader;
import com.google.cloud.spark.bigquery.repackaged.org.apache.arrow.vector.ipc.WriteChannel;
import com.google.cloud.spark.bigquery.repackaged.org.apache.arrow.vector.ipc.message.MessageSerializer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** BigQuery's Storage Read API: a session has one stream, of one Arrow batch. */
final class StandInReads extends BigQueryReadGrpc.BigQueryReadImplBase {
  /** What a session asked for, and how many rows it got. */
  record Read(List<String> columns, int rows, boolean atSnapshot) {}

  final List<Read> reads = new CopyOnWriteArrayList<>();

  private final StandInTables tables;
  private final RootAllocator memory = new RootAllocator();
  private final Map<String, ReadRowsResponse> streams = new ConcurrentHashMap<>();

  StandInReads(StandInTables tables) {
    this.tables = tables;
  }

  @Override
  public void createReadSession(
      CreateReadSessionRequest request, StreamObserver<ReadSession> client) {
    try {
      StandInWrites.reply(client, open(request.getReadSession()));
    } catch (IOException | RuntimeException e) {
      client.onError(Status.INVALID_ARGUMENT.withDescription(e.toString()).asException());
    }
  }

  private ReadSession open(ReadSession wanted) throws IOException {
    String table = StandInWrites.tableOf(wanted.getTable());
    List<String> selected = wanted.getReadOptions().getSelectedFieldsList();
    List<FieldVector> vectors =
        tables.fields(table).stream()
            .filter(field -> selected.isEmpty() || selected.contains(field.path("name").asText()))
            .map(this::vector)
            .toList();
    String restriction = wanted.getReadOptions().getRowRestriction();
    JsonNode resource = tables.find(table).orElseThrow();
    if (resource.path("requirePartitionFilter").asBoolean()
        && !restriction.contains("`" + resource.at("/timePartitioning/field").asText() + "` >")) {
      throw new IllegalArgumentException(
          "Cannot query over " + table + " without a filter on its partitions");
    }
    List<List<Object>> rows =
        tables.run(
            "SELECT %s FROM `%s` WHERE %s"
                .formatted(
                    vectors.stream()
                        .map(vector -> "`" + vector.getName() + "`")
                        .collect(joining(", ")),
                    table,
                    restriction.isEmpty() ? "TRUE" : restriction));
    reads.add(
        new Read(List.copyOf(selected), rows.size(), wanted.getTableModifiers().hasSnapshotTime()));
    ByteArrayOutputStream schema = new ByteArrayOutputStream();
    ByteArrayOutputStream batch = new ByteArrayOutputStream();
    try (VectorSchemaRoot root = new VectorSchemaRoot(vectors)) {
      for (int row = 0; row < rows.size(); row++) {
        for (int column = 0; column < vectors.size(); column++) {
          set(vectors.get(column), row, rows.get(row).get(column));
        }
      }
      root.setRowCount(rows.size());
      MessageSerializer.serialize(new WriteChannel(Channels.newChannel(schema)), root.getSchema());
      try (var snapshotStore = new VectorUnloader(root).getRecordBatch()) {
        MessageSerializer.serialize(new WriteChannel(Channels.newChannel(batch)), snapshotStore);
      }
    }
    String name = "projects/test/locations/us/sessions/" + UUID.randomUUID();
    streams.put(
        name + "/streams/0",
        ReadRowsResponse.newBuilder()
            .setRowCount(rows.size())
            .setArrowRecordBatch(
                ArrowRecordBatch.newBuilder()
                    .setSerializedRecordBatch(ByteString.copyFrom(batch.toByteArray())))
            .build());
    return wanted.toBuilder()
        .setName(name)
        .setArrowSchema(
            ArrowSchema.newBuilder().setSerializedSchema(ByteString.copyFrom(schema.toByteArray())))
        .addStreams(ReadStream.newBuilder().setName(name + "/streams/0"))
        .build();
  }

  private FieldVector vector(JsonNode field) {
    String name = field.path("name").asText();
    return switch (field.path("type").asText()) {
      case "INTEGER" -> new BigIntVector(name, memory);
      case "STRING" -> new VarCharVector(name, memory);
      case "DATE" -> new DateDayVector(name, memory);
      case "TIMESTAMP" -> new TimeStampMicroTZVector(name, memory, "UTC");
      default -> throw new IllegalArgumentException("The stand-in does not serve " + field);
    };
  }

  private static void set(FieldVector vector, int row, Object value) {
    if (value instanceof Long number) {
      ((BigIntVector) vector).setSafe(row, number);
    } else if (value instanceof String text) {
      ((VarCharVector) vector).setSafe(row, text.getBytes(StandardCharsets.UTF_8));
    } else if (value instanceof LocalDate day) {
      ((DateDayVector) vector).setSafe(row, (int) day.toEpochDay());
    } else if (value instanceof Instant time) {
      ((TimeStampMicroTZVector) vector)
          .setSafe(row, ChronoUnit.MICROS.between(Instant.EPOCH, time));
    }
  }

  @Override
  public void readRows(ReadRowsRequest request, StreamObserver<ReadRowsResponse> client) {
    StandInWrites.reply(client, streams.get(request.getReadStream()));
  }
}
