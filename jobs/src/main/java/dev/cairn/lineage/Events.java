package dev.cairn.lineage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.text.Json;
import io.openlineage.client.OpenLineage;
import io.openlineage.client.OpenLineage.RunEvent.EventType;
import io.openlineage.client.OpenLineageClientUtils;
import io.openlineage.client.transports.Transport;
import io.openlineage.client.transports.TransportConfig;
import io.openlineage.client.transports.TransportFactory;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns jobs into run events, and hands them to OpenLineage's own transports. */
final class Events {
  private static final String NAMESPACE = "namespace";
  private static final Pattern CREDENTIAL =
      Pattern.compile("(?i).*(key|password|secret|token|authorization)");

  private final OpenLineage make = new OpenLineage(URI.create("urn:cairn"));
  private final String namespace;
  private final Transport transport;

  /** {@code options} are a transport's, by their dotted paths, and perhaps a namespace. */
  Events(Map<String, String> options, String usualNamespace) {
    this.namespace = options.getOrDefault(NAMESPACE, usualNamespace);
    try {
      this.transport =
          new TransportFactory(
                  OpenLineageClientUtils.convertValue(nested(options), TransportConfig.class))
              .build();
    } catch (RuntimeException | LinkageError e) {
      throw new UserError(
          ErrorCode.INVALID_SETTING,
          "cairn.openlineage is not a transport, such as type = http with a url: "
              + withoutCredentials(e.toString().lines().findFirst().orElse(""), options));
    }
  }

  static String withoutCredentials(String text, Map<String, String> options) {
    return options.entrySet().stream()
        .filter(option -> CREDENTIAL.matcher(option.getKey()).matches())
        .map(Map.Entry::getValue)
        .filter(secret -> !secret.isEmpty())
        .reduce(text, (rest, secret) -> rest.replace(secret, "***"));
  }

  private static ObjectNode nested(Map<String, String> options) {
    ObjectNode root = Json.object();
    options.forEach(
        (path, value) -> {
          int dot = path.lastIndexOf('.');
          ObjectNode parent =
              dot < 0 ? root : root.withObject("/" + path.substring(0, dot).replace('.', '/'));
          parent.put(path.substring(dot + 1), value);
        });
    root.remove(NAMESPACE);
    return root;
  }

  void started(JobRun job) {
    emit(EventType.START, job, Map.of(), facets(job));
  }

  void completed(JobRun job, Map<Asset, Long> rows) {
    emit(EventType.COMPLETE, job, rows, facets(job));
  }

  void failed(JobRun job, String message) {
    emit(
        EventType.FAIL,
        job,
        Map.of(),
        facets(job).errorMessage(make.newErrorMessageRunFacet(message, "JAVA", null)));
  }

  void close() {
    try {
      transport.close();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private OpenLineage.RunFacetsBuilder facets(JobRun job) {
    OpenLineage.RunFacet own = make.newRunFacet();
    own.getAdditionalProperties().putAll(Map.of("run", job.run(), "days", job.days().toString()));
    return make.newRunFacetsBuilder().put("cairn_run", own);
  }

  private void emit(
      EventType type, JobRun job, Map<Asset, Long> rows, OpenLineage.RunFacetsBuilder facets) {
    // OpenLineage wants a UUID for each run of each job.
    UUID id =
        UUID.nameUUIDFromBytes((job.run() + " " + job.name()).getBytes(StandardCharsets.UTF_8));
    transport.emit(
        make.newRunEventBuilder()
            .eventType(type)
            .eventTime(ZonedDateTime.now(ZoneOffset.UTC))
            .run(make.newRun(id, facets.build()))
            .job(make.newJobBuilder().namespace(namespace).name(job.name()).build())
            .inputs(job.inputs().stream().distinct().map(this::input).toList())
            .outputs(job.outputs().stream().map(table -> output(table, rows.get(table))).toList())
            .build());
  }

  private OpenLineage.InputDataset input(Asset table) {
    return make.newInputDatasetBuilder().namespace(table.namespace()).name(table.name()).build();
  }

  private OpenLineage.OutputDataset output(Asset table, @Nullable Long rows) {
    var output = make.newOutputDatasetBuilder().namespace(table.namespace()).name(table.name());
    if (rows != null) {
      output.outputFacets(
          make.newOutputDatasetOutputFacetsBuilder()
              .outputStatistics(
                  make.newOutputStatisticsOutputDatasetFacetBuilder().rowCount(rows).build())
              .build());
    }
    return output.build();
  }
}
