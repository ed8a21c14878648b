package dev.cairn.bigquery;

import static java.util.Objects.requireNonNull;

import com.google.cloud.bigquery.connector.common.BigQueryProxyConfig;
import com.google.cloud.bigquery.connector.common.BigQueryProxyTransporterBuilder;
import com.google.cloud.spark.bigquery.SchemaConverters;
import com.google.cloud.spark.bigquery.SchemaConvertersConfiguration;
import com.google.cloud.spark.bigquery.SparkBigQueryConfig;
import com.google.cloud.spark.bigquery.repackaged.com.google.api.client.json.gson.GsonFactory;
import com.google.cloud.spark.bigquery.repackaged.com.google.api.services.bigquery.Bigquery;
import com.google.cloud.spark.bigquery.repackaged.com.google.api.services.bigquery.model.ListRowAccessPoliciesResponse;
import com.google.cloud.spark.bigquery.repackaged.com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.cloud.spark.bigquery.repackaged.com.google.api.services.bigquery.model.TableSchema;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.BigQueryError;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.BigQueryOptions;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.Field;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.Job;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.JobInfo;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.QueryJobConfiguration;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.Schema;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.StandardTableDefinition;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.TableDefinition;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.TableId;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.TableInfo;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.http.HttpTransportOptions;
import com.google.cloud.spark.bigquery.repackaged.com.google.common.collect.ImmutableMap;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.BigQueryName;
import dev.cairn.model.Position;
import dev.cairn.platform.Failures;
import dev.cairn.platform.RequestContext;
import dev.cairn.platform.Session;
import dev.cairn.time.Grain;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * Only this class and {@link ConnectorReader} name the connector's, so that Cairn runs without
 * them. It uses the client inside the connector's jar, since the plain one does not work with
 * Spark's Guava.
 */
final class BigQueryConnector implements BigQuery {
  private static final int LONGEST_DESCRIPTION = 1024;
  private static final Duration STAGING_LIFE = Duration.ofDays(1);
  private static final Duration POLL = Duration.ofMillis(500);

  private final Session session;
  private final Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final SparkBigQueryConfig config;
  private final BigQueryOptions service;

  private BigQueryConnector(Session session) {
    this.session = session;
    options.put("writeMethod", "direct");
    options.put("viewsEnabled", "true");
    session
        .settings()
        .section("bigquery")
        .forEach(
            (key, value) ->
                options.put(
                    key,
                    session
                        .settings()
                        .secrets()
                        .fill(value, new Position("cairn.bigquery." + key, 1))));
    // With these caches a read can give the rows from before a change.
    options.put("enableReadSessionCaching", "false");
    options.put("cacheExpirationTimeInMinutes", "0");
    options.put("writeAtLeastOnce", "false");
    Map<String, String> own = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    own.putAll(options);
    // For any other method this would look for Avro in a Spark that may not be running.
    own.put("writeMethod", "direct");
    this.config =
        SparkBigQueryConfig.from(
            own,
            ImmutableMap.copyOf(sparkSettings(session)),
            session.storage().hadoop(),
            ImmutableMap.of(),
            1,
            new SQLConf(),
            org.apache.spark.package$.MODULE$.SPARK_VERSION(),
            Optional.empty(),
            false);
    this.service = service(config);
  }

  static BigQuery connect(Session session) {
    return call(
        "Cannot connect to BigQuery with the options in cairn.bigquery",
        () -> new BigQueryConnector(session));
  }

  /** A cluster may hold the connector's credentials among Spark's settings. */
  private static Map<String, String> sparkSettings(Session session) {
    Map<String, String> settings = new HashMap<>(session.settings().spark());
    session
        .ifStarted()
        .ifPresent(
            spark -> {
              for (var all = spark.conf().getAll().iterator(); all.hasNext(); ) {
                Tuple2<String, String> setting = all.next();
                settings.put(setting._1(), setting._2());
              }
            });
    return settings;
  }

  private static BigQueryOptions service(SparkBigQueryConfig config) {
    HttpTransportOptions.Builder transport =
        HttpTransportOptions.newBuilder()
            .setConnectTimeout(config.getBigQueryClientConnectTimeout())
            .setReadTimeout(config.getBigQueryClientReadTimeout());
    BigQueryProxyConfig proxy = config.getBigQueryProxyConfig();
    if (proxy.getProxyUri().isPresent()) {
      transport.setHttpTransportFactory(
          BigQueryProxyTransporterBuilder.createHttpTransportFactory(
              proxy.getProxyUri(), proxy.getProxyUsername(), proxy.getProxyPassword()));
    }
    BigQueryOptions.Builder service =
        BigQueryOptions.newBuilder()
            .setProjectId(config.getParentProjectId())
            .setCredentials(config.createCredentials())
            .setRetrySettings(config.getBigQueryClientRetrySettings())
            .setTransportOptions(transport.build());
    config.getBigQueryHttpEndpoint().ifPresent(service::setHost);
    return service.build();
  }

  @Override
  public BigQueryName qualify(BigQueryName name) {
    return name.orIn(options.getOrDefault("project", service.getProjectId()));
  }

  @Override
  public Optional<Table> find(BigQueryName name) {
    return call(
        "BigQuery does not describe " + name,
        () ->
            Optional.<TableInfo>ofNullable(service.getService().getTable(id(name)))
                .map(BigQueryConnector::describe));
  }

  static Table describe(TableInfo table) {
    TableDefinition definition = table.getDefinition();
    Optional<StandardTableDefinition> plain =
        definition instanceof StandardTableDefinition standard
            ? Optional.of(standard)
            : Optional.empty();
    Kind other = TableDefinition.Type.VIEW.equals(definition.getType()) ? Kind.VIEW : Kind.OTHER;
    return new Table(
        plain.isPresent() ? Kind.TABLE : other,
        Objects.requireNonNullElse(table.getLabels(), Map.of()),
        table.getCreationTime(),
        // The count also shows a partition that expired.
        table.getLastModifiedTime() + "/" + table.getNumRows(),
        Objects.requireNonNullElse(table.getNumBytes(), 0L),
        plain.map(StandardTableDefinition::getStreamingBuffer).isPresent(),
        plain
            .map(StandardTableDefinition::getTimePartitioning)
            .map(
                time ->
                    new Periods(
                        Objects.requireNonNullElse(time.getField(), "_PARTITIONTIME"),
                        Grain.valueOf(time.getType().name()),
                        Optional.ofNullable(time.getExpirationMs()).map(Duration::ofMillis))));
  }

  @Override
  public List<String> policies(BigQueryName name) {
    return call(
        "BigQuery does not list the policies of %s, which a write must not undo. The account needs bigquery.rowAccessPolicies.list"
            .formatted(name),
        () -> {
          Bigquery rest = rest();
          String project = name.project().orElseThrow();
          List<String> found = new ArrayList<>();
          Bigquery.RowAccessPolicies.List request =
              rest.rowAccessPolicies().list(project, name.dataset(), name.table());
          do {
            ListRowAccessPoliciesResponse page = request.execute();
            orNone(page.getRowAccessPolicies())
                .forEach(
                    policy ->
                        found.add(
                            "the row access policy '%s'"
                                .formatted(policy.getRowAccessPolicyReference().getPolicyId())));
            request.setPageToken(page.getNextPageToken());
          } while (!Objects.requireNonNullElse(request.getPageToken(), "").isEmpty());
          TableSchema schema =
              rest.tables().get(project, name.dataset(), name.table()).execute().getSchema();
          addColumnPolicies(schema.getFields(), "", found);
          return found;
        });
  }

  private static void addColumnPolicies(
      @Nullable List<TableFieldSchema> fields, String parent, List<String> found) {
    for (TableFieldSchema field : orNone(fields)) {
      String column = parent + field.getName();
      if (field.getPolicyTags() != null) {
        orNone(field.getPolicyTags().getNames())
            .forEach(tag -> found.add("the policy tag %s on '%s'".formatted(tag, column)));
      }
      orNone(field.getDataPolicies())
          .forEach(
              policy ->
                  found.add("the data policy %s on '%s'".formatted(policy.getName(), column)));
      addColumnPolicies(field.getFields(), column + ".", found);
    }
  }

  private static <T> List<T> orNone(@Nullable List<T> list) {
    return list == null ? List.of() : list;
  }

  /** The usual client shows neither row access policies nor data policies. */
  private Bigquery rest() {
    HttpTransportOptions transport = (HttpTransportOptions) service.getTransportOptions();
    return new Bigquery.Builder(
            transport.getHttpTransportFactory().create(),
            GsonFactory.getDefaultInstance(),
            transport.getHttpRequestInitializer(service))
        .setRootUrl(service.getResolvedApiaryHost("bigquery"))
        .setApplicationName(service.getApplicationName())
        .build();
  }

  @Override
  public BigQueryName stagingFor(BigQueryName name) {
    String table = name.table() + "__staging_" + UUID.randomUUID().toString().replace("-", "");
    String dataset = options.get("stagingDataset");
    return dataset == null
        ? name.sibling(table)
        : BigQueryName.parse(dataset + "." + table)
            .orElseThrow(
                () ->
                    new UserError(
                        ErrorCode.BIGQUERY_FAILED,
                        "cairn.bigquery.stagingDataset is '%s'. Write it as dataset or project.dataset."
                            .formatted(dataset)))
            .orIn(name.project().orElseThrow());
  }

  @Override
  public void execute(String sql) {
    Optional<BigQueryError> error =
        call(
            "BigQuery refuses a statement",
            () -> {
              Job job = service.getService().create(JobInfo.of(job(sql)));
              while (!job.isDone()) {
                if (RequestContext.cancellation().isPresent()) {
                  job.cancel();
                  RequestContext.checkNotCancelled();
                }
                LockSupport.parkNanos(POLL.toNanos());
              }
              return Optional.ofNullable(
                  service.getService().getJob(job.getJobId()).getStatus().getError());
            });
    if (error.isPresent()) {
      throw new UserError(
          ErrorCode.BIGQUERY_FAILED, "BigQuery refuses a statement: " + error.get().getMessage());
    }
  }

  @Override
  public List<List<String>> query(String sql) {
    return call(
        "BigQuery refuses a query",
        () ->
            service
                .getService()
                .query(job(sql))
                .streamAll()
                .map(
                    row ->
                        row.stream()
                            .map(value -> value.isNull() ? "" : value.getStringValue())
                            .toList())
                .toList());
  }

  private QueryJobConfiguration job(String sql) {
    return QueryJobConfiguration.newBuilder(sql)
        .setUseLegacySql(false)
        .setUseQueryCache(false)
        .setLabels(config.getBigQueryJobLabels())
        .build();
  }

  @Override
  public void stage(BigQueryName name, Dataset<Row> rows) {
    BigQuery.requireWriter();
    call(
        "BigQuery does not take the rows",
        () -> {
          Schema schema =
              SchemaConverters.from(SchemaConvertersConfiguration.from(config))
                  .toBigQuerySchema(rows.schema());
          service
              .getService()
              .create(
                  TableInfo.newBuilder(id(name), StandardTableDefinition.of(schema))
                      .setExpirationTime(Instant.now().plus(STAGING_LIFE).toEpochMilli())
                      .build());
          rows.write().format("bigquery").options(options).mode("append").save(name.toString());
          return name;
        });
  }

  @Override
  public void label(BigQueryName name, Map<String, String> labels) {
    call(
        "BigQuery does not label " + name,
        () ->
            service.getService().getTable(id(name)).toBuilder().setLabels(labels).build().update());
  }

  @Override
  public void describe(BigQueryName name, Map<String, String> descriptions) {
    call(
        "BigQuery does not take the descriptions of " + name,
        () -> {
          var table = service.getService().getTable(id(name));
          TableDefinition definition = table.getDefinition();
          List<Field> present = requireNonNull(definition.getSchema()).getFields();
          List<Field> wanted =
              present.stream()
                  .map(
                      field ->
                          Optional.ofNullable(descriptions.get(field.getName()))
                              .map(text -> StringUtils.abbreviate(text, LONGEST_DESCRIPTION))
                              .filter(text -> !text.equals(field.getDescription()))
                              .map(text -> field.toBuilder().setDescription(text).build())
                              .orElse(field))
                  .toList();
          return wanted.equals(present)
              ? table
              : table.toBuilder()
                  .setDefinition(definition.toBuilder().setSchema(Schema.of(wanted)).build())
                  .build()
                  .update();
        });
  }

  @Override
  public void delete(BigQueryName name) {
    call("BigQuery does not delete " + name, () -> service.getService().delete(id(name)));
  }

  @Override
  public Dataset<Row> read(BigQueryName name, Optional<Long> snapshot) {
    return call(
        "The connector cannot read " + name,
        () -> new ConnectorReader(session, options, service, this::job).read(name, snapshot));
  }

  static TableId id(BigQueryName name) {
    return TableId.of(name.project().orElseThrow(), name.dataset(), name.table());
  }

  /** The connector throws all kinds of exceptions, and none of them is a fault of Cairn's. */
  private static <T> T call(String context, Callable<T> work) {
    try {
      return work.call();
    } catch (UserError e) {
      throw e;
    } catch (Exception e) {
      RequestContext.checkNotCancelled();
      // The outer message has BigQuery's own words, and a failed Spark job has them further down.
      String message =
          Failures.causes(e)
              .filter(cause -> cause.getMessage() != null)
              .filter(
                  cause ->
                      cause.getCause() == null
                          || !cause.getClass().getName().startsWith("org.apache.spark"))
              .map(cause -> String.valueOf(cause.getMessage()).replaceAll("(?s)\\n\\s*at .*", ""))
              .findFirst()
              .orElse(e.toString());
      throw new UserError(ErrorCode.BIGQUERY_FAILED, context + ": " + message, e);
    } catch (LinkageError e) {
      throw new UserError(
          ErrorCode.BIGQUERY_FAILED,
          "This BigQuery connector lacks something that Cairn uses (%s). Cairn is built for spark-3.5-bigquery 0.42.1."
              .formatted(e),
          e);
    }
  }
}
