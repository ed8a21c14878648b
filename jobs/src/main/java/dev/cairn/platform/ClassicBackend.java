package dev.cairn.platform;

import dev.cairn.config.Settings;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import scala.Tuple2;

/** A Spark whose driver is this JVM. */
final class ClassicBackend implements Backend {
  private final SparkSession shared;
  private final Settings settings;
  private final FormatSetup format;
  private final SparkContext context;

  ClassicBackend(SparkSession shared, Settings settings, FormatSetup format) {
    this.shared = shared;
    this.settings = settings;
    this.format = format;
    this.context = shared.sparkContext();
  }

  /** Returns a copy of the settings with which a session reaches files. */
  static Configuration hadoopOf(SparkSession session) {
    return Fallback.attempt(() -> session.sessionState().newHadoopConf())
        .orElseGet(
            () -> {
              Configuration hadoop =
                  new Configuration(session.sparkContext().hadoopConfiguration());
              HostEnvironment.settingsOf(session).forEach(hadoop::set);
              return hadoop;
            });
  }

  static boolean isBuiltIn(String function) {
    return FunctionRegistry.builtin().functionExists(new FunctionIdentifier(function));
  }

  @Override
  public void prepare(SparkSession session) {}

  @Override
  public void release(SparkSession session) {}

  @Override
  public void enter(SparkSession session, Optional<String> tag) {
    for (var tags = context.getJobTags().iterator(); tags.hasNext(); ) {
      String other = tags.next();
      if (other.startsWith(RequestContext.TAG_PREFIX)) {
        context.removeJobTag(other);
      }
    }
    tag.ifPresent(context::addJobTag);
  }

  @Override
  public void asActive(SparkSession session, Runnable work) {
    scala.Option<SparkSession> before = SparkSession.getActiveSession();
    SparkSession.setActiveSession(session);
    try {
      work.run();
    } finally {
      SparkSession.setActiveSession(before.isDefined() ? before.get() : null);
    }
  }

  @Override
  public void cancel(SparkSession session, String tag) {
    context.cancelJobsWithTag(tag);
  }

  @Override
  public int cores(SparkSession session) {
    return context.defaultParallelism();
  }

  @Override
  public Configuration hadoop() {
    Configuration hadoop = hadoopOf(shared);
    settings.spark().forEach(hadoop::set);
    format.configureHadoop(
        Arrays.stream(context.getConf().getAll()).collect(Collectors.toMap(Tuple2::_1, Tuple2::_2)),
        hadoop);
    return hadoop;
  }
}
