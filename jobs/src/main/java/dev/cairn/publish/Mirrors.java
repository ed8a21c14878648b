package dev.cairn.publish;

import static java.util.stream.Collectors.joining;

import dev.cairn.bigquery.BigQuery;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.BigQueryName;
import dev.cairn.model.Mirror;
import dev.cairn.model.TableName;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.RequestContext;
import dev.cairn.store.Owner;
import dev.cairn.store.Store;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The mirrors of one materialization or view. Whoever calls {@link #sync} or {@link #drop} holds
 * its lock, and has opened the tables under that lock.
 */
public final class Mirrors {
  private final Store store;
  private final Owner owner;
  private final TableName home;
  private final MirrorRegistry registry;
  private final Lazy<BigQuery> bigQuery;

  /**
   * What a call did. One mirror that fails does not stop the others.
   *
   * @param written the days that were copied to each mirror that was behind, by its name
   * @param dropped the names of the mirrors that were removed
   */
  public record Result(
      Map<String, DaySet> written, List<String> dropped, List<RuntimeException> failures) {
    /** Throws one error that names every failure, if there was any. */
    public void throwIfFailed() {
      throwAll(failures);
    }

    public static void throwAll(List<RuntimeException> failures) {
      List<UserError> known = new ArrayList<>();
      for (RuntimeException failure : failures) {
        if (!(failure instanceof UserError error)) {
          throw failure;
        }
        known.add(error);
      }
      if (!known.isEmpty()) {
        throw new UserError(
            known.get(0).code(),
            known.stream().map(UserError::getMessage).collect(joining("\n")),
            known.get(0));
      }
    }

    /** Returns a line for people about each mirror that changed. */
    public List<String> lines() {
      return Stream.concat(
              written.entrySet().stream()
                  .filter(mirror -> !mirror.getValue().isEmpty())
                  .map(
                      mirror ->
                          mirror.getValue().equals(DaySet.ALL)
                              ? "Wrote " + mirror.getKey()
                              : "Wrote %s for %s".formatted(mirror.getKey(), mirror.getValue())),
              dropped.stream().map(name -> "Dropped " + name))
          .toList();
    }
  }

  /** {@code home} is the owner's main table, with whose name those of its other tables start. */
  public Mirrors(Store store, String owner, TableName home) {
    this.store = store;
    this.owner = new Owner(owner, store.warehouse().settings().environment());
    this.home = home;
    this.registry = new MirrorRegistry(store, home);
    this.bigQuery = new Lazy<>(() -> BigQuery.of(store.warehouse().session()));
  }

  /** Returns a failure for each of these that {@link #sync} cannot write, and passes over. */
  public List<UserError> refusals(List<? extends Publication> wanted) {
    return wanted.stream()
        .flatMap(one -> obstacle(one).stream())
        .distinct()
        .map(why -> new UserError(ErrorCode.UNSUPPORTED, why))
        .toList();
  }

  /**
   * Returns whether {@link #sync} has anything to do, which it has if a destination cannot be
   * asked. This needs neither Spark nor the lock.
   */
  public boolean behind(List<? extends Publication> wanted) {
    try {
      List<Publication> possible = possible(wanted);
      return registry.isDamaged()
          || !Set.copyOf(reachable())
              .equals(possible.stream().map(this::entry).collect(Collectors.toSet()))
          || !possible.stream().allMatch(one -> open(entry(one)).holds(one));
    } catch (RuntimeException e) {
      return true;
    }
  }

  /**
   * Brings these mirrors up to date, and removes the owner's others.
   *
   * @param guard runs before each commit, and throws if the lock is lost
   */
  public Result sync(List<? extends Publication> wanted, Runnable guard) {
    Map<String, DaySet> written = new LinkedHashMap<>();
    List<RuntimeException> failures = new ArrayList<>();
    Set<MirrorRegistry.Entry> listed = new HashSet<>();
    if (registry.isDamaged()) {
      registry.clear();
    }
    for (Publication one : possible(wanted)) {
      attempt(
          "The %s mirror of %s is behind, and the next run catches it up"
              .formatted(one.to().location(), one.name()),
          failures,
          () -> {
            MirrorRegistry.Entry entry = entry(one);
            listed.add(entry);
            Destination destination = open(entry);
            Runnable beforeCommit =
                () -> {
                  guard.run();
                  registry.add(entry);
                };
            if (destination.holds(one)) {
              registry.add(entry);
            } else {
              written.put(entry.describe(), destination.sync(one, beforeCommit));
            }
          });
    }
    // An old mirror stays until what may be its successor is there.
    List<String> dropped =
        failures.isEmpty()
            ? remove(
                reachable().stream().filter(entry -> !listed.contains(entry)).toList(),
                guard,
                failures)
            : List.of();
    return new Result(written, dropped, failures);
  }

  /**
   * Syncs, and then has each database let go of the rows that are gone. A mirror that it cannot
   * reach is a failure.
   */
  public Result purge(List<? extends Publication> wanted, Runnable guard) {
    Result synced = sync(wanted, guard);
    Map<String, DaySet> purged = new LinkedHashMap<>();
    List<RuntimeException> failures = new ArrayList<>(synced.failures());
    for (Publication one : failures.isEmpty() ? possible(wanted) : List.<Publication>of()) {
      attempt(
          "The %s mirror of %s may still have deleted rows"
              .formatted(one.to().location(), one.name()),
          failures,
          () -> {
            open(entry(one)).purge(one, guard);
            purged.put(entry(one).describe(), DaySet.ALL);
          });
    }
    own().stream()
        .filter(entry -> !reachable().contains(entry))
        .forEach(
            entry ->
                failures.add(
                    new UserError(
                        ErrorCode.MIRROR_FAILED,
                        "%s is in PostgreSQL. Set cairn.fast-cache.url, and run again."
                            .formatted(entry.describe()))));
    return new Result(purged, synced.dropped(), failures);
  }

  /** Returns whether this environment has made any mirror that is still there. */
  public boolean exist() {
    return !own().isEmpty();
  }

  /** Removes all mirrors that this environment made. It can be repeated after a failure. */
  public Result drop(Runnable guard) {
    List<RuntimeException> failures = new ArrayList<>();
    return new Result(Map.of(), remove(own(), guard, failures), failures);
  }

  private List<String> remove(
      List<MirrorRegistry.Entry> entries, Runnable guard, List<RuntimeException> failures) {
    List<String> dropped = new ArrayList<>();
    for (MirrorRegistry.Entry entry : entries) {
      attempt(
          entry.describe() + " was not dropped",
          failures,
          () -> {
            guard.run();
            if (open(entry).drop()) {
              dropped.add(entry.describe());
            }
            registry.remove(entry);
          });
    }
    return dropped;
  }

  private List<MirrorRegistry.Entry> own() {
    return registry.entries().stream()
        .filter(entry -> entry.environment().equals(owner.environment()))
        .toList();
  }

  /** A mirror in PostgreSQL waits for a run whose settings name the server. */
  private List<MirrorRegistry.Entry> reachable() {
    return own().stream()
        .filter(
            entry ->
                entry.location() != Mirror.Location.FAST_CACHE
                    || new FastCache(store).reaches(entry.address()))
        .toList();
  }

  private List<Publication> possible(List<? extends Publication> wanted) {
    return wanted.stream()
        .<Publication>map(one -> one)
        .filter(one -> obstacle(one).isEmpty())
        .toList();
  }

  private Optional<String> obstacle(Publication wanted) {
    Optional<String> reason =
        switch (wanted.to().location()) {
          case TABLEAU ->
              Optional.of(
                  "Cairn does not publish to Tableau, which can read the warehouse's tables. Remove that destination.");
          case FAST_CACHE ->
              wanted instanceof Publication.View
                  ? Optional.of(
                      "it holds tables, and this is a view. Store the view, or remove that destination.")
                  : new FastCache(store).obstacle(wanted.name());
          case BIGQUERY -> Optional.empty();
        };
    return reason.map(
        text ->
            "The destination %s of '%s' is not written: %s"
                .formatted(wanted.to().location(), owner.materialization(), text));
  }

  private MirrorRegistry.Entry entry(Publication wanted) {
    Mirror to = wanted.to();
    String address =
        to.location() == Mirror.Location.BIGQUERY
            ? bigQuery.get().qualify(inBigQuery(wanted)).toString()
            : new FastCache(store).address();
    return new MirrorRegistry.Entry(
        to.location(), address, wanted.name().sql().toLowerCase(Locale.ROOT), owner.environment());
  }

  /** A rollup's name continues that of the main table there as it does here. */
  private BigQueryName inBigQuery(Publication wanted) {
    List<String> namespace = home.namespace();
    String main =
        wanted.to().table().orElse(namespace.get(namespace.size() - 1) + "." + home.table());
    String name = main + wanted.name().table().substring(home.table().length());
    return BigQueryName.parse(name)
        .orElseThrow(
            () ->
                new UserError(
                    ErrorCode.UNSUPPORTED,
                    "%s: '%s' cannot name a table in BigQuery. Give the destination a table, as in project.dataset.table."
                        .formatted(wanted.to().position(), name)));
  }

  private Destination open(MirrorRegistry.Entry entry) {
    if (entry.location() == Mirror.Location.BIGQUERY) {
      return new BigQueryTable(
          store.warehouse().session(),
          bigQuery.get(),
          owner,
          entry.name(),
          BigQueryName.parse(entry.address()).orElseThrow());
    }
    return new CachedTable(
        store.warehouse().session(),
        owner,
        new FastCache(store).database(entry.address(), entry.name()));
  }

  private void attempt(String context, List<RuntimeException> failures, Runnable step) {
    try {
      step.run();
    } catch (Exception e) {
      Optional<UserError> known = RequestContext.cancellation().or(() -> Failures.explain(e));
      failures.add(
          known
              .<RuntimeException>map(
                  error ->
                      new UserError(
                          error.code().kind() == ErrorCode.Kind.INVALID
                                  || error.code() == ErrorCode.SPARK_FAILED
                              ? ErrorCode.MIRROR_FAILED
                              : error.code(),
                          context + ". " + error.getMessage(),
                          e))
              .orElseGet(() -> new IllegalStateException(context, e)));
    }
  }
}
