package dev.cairn.server.live;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.graph.Graph;
import dev.cairn.model.Project;
import dev.cairn.model.Source;
import dev.cairn.platform.Memo;
import dev.cairn.resolve.Resolver;
import dev.cairn.server.auth.User;
import java.time.ZoneId;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** One valid state of the definitions, and what is worked out from it. Safe for threads. */
public final class LiveProject {
  /** Each holds a Spark session, and what that has read of the tables' logs. */
  private static final int MOST_EPOCHS = 32;

  public static final int MOST_ZONES = 32;

  private final Cairn cairn;
  private final ZoneId zone;
  private final Resolver resolver;
  private final Project project;
  private final MetricCatalog catalog;
  private final Memo<Optional<String>, UserSchema> schemas = new Memo<>();
  private final ColumnTypes types;
  private final LoadingCache<Set<Source>, Place> places =
      Caffeine.newBuilder()
          .maximumSize(MOST_EPOCHS)
          .<Set<Source>, Place>removalListener(
              (sources, place, cause) -> Optional.ofNullable(place).ifPresent(Place::end))
          .build(sources -> new Place());
  private final LoadingCache<ZoneId, LiveProject> otherZones =
      Caffeine.newBuilder()
          .maximumSize(MOST_ZONES)
          .<ZoneId, LiveProject>removalListener(
              (other, live, cause) -> Optional.ofNullable(live).ifPresent(LiveProject::end))
          .build(other -> new LiveProject(cairn(), other));
  private volatile boolean ended;

  /** Where the epoch of some sources is kept. */
  private static final class Place {
    final ReentrantLock renewing = new ReentrantLock();
    volatile @Nullable Epoch epoch;

    void end() {
      Optional.ofNullable(epoch).ifPresent(Epoch::end);
    }
  }

  /** Throws if the definitions cannot be read. */
  public LiveProject(Cairn cairn) {
    this(cairn, cairn.platform().settings().zone());
  }

  private LiveProject(Cairn cairn, ZoneId zone) {
    this.cairn = cairn;
    this.zone = zone;
    try (ProjectSnapshot snapshot = cairn.snapshot()) {
      Graph graph = snapshot.call(snapshot::graph);
      this.resolver = graph.resolver();
      this.project = graph.project();
    }
    this.catalog = new MetricCatalog(project, resolver);
    this.types = new ColumnTypes(cairn, project, catalog);
  }

  public Cairn cairn() {
    return cairn;
  }

  public ZoneId zone() {
    return zone;
  }

  /**
   * Returns the same definitions for the questions whose days begin in another zone, if one is
   * given.
   */
  public LiveProject in(Optional<ZoneId> other) {
    LiveProject found = other.filter(own -> !own.equals(zone)).map(otherZones::get).orElse(this);
    if (ended) {
      found.end();
    }
    return found;
  }

  public Resolver resolver() {
    return resolver;
  }

  public MetricCatalog catalog() {
    return catalog;
  }

  public ColumnTypes types() {
    return types;
  }

  public UserSchema schema(User user) {
    return schemas.get(
        user.rowFilter(), () -> new UserSchema(project, resolver, catalog, user.rowFilter()));
  }

  /** Returns the epoch that answers a request about some sources. */
  public Epoch epoch(Collection<Source> sources, Request request) {
    Place place = places.get(Set.copyOf(sources));
    return request.holding(
        place.renewing,
        () -> {
          Epoch epoch = place.epoch;
          if (epoch == null || !epoch.serves(request)) {
            place.end();
            epoch = new Epoch(cairn, zone, sources);
            place.epoch = epoch;
          }
          if (ended) {
            epoch.end();
          }
          return epoch;
        });
  }

  /** Ends every epoch, since other definitions have taken its place. */
  void end() {
    ended = true;
    places.asMap().values().forEach(Place::end);
    otherZones.asMap().values().forEach(LiveProject::end);
  }
}
