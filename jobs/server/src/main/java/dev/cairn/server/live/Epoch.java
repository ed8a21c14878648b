package dev.cairn.server.live;

import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.error.ErrorCode;
import dev.cairn.model.Source;
import dev.cairn.platform.Failures;
import dev.cairn.platform.RequestContext;
import dev.cairn.store.CheckResults;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The time from one commit to the next among some sources. Whatever is worked out in it stays right
 * until it ends. Safe for threads.
 */
public final class Epoch {
  private final long opened = System.nanoTime();
  private final Cairn cairn;
  private final ZoneId zone;
  private final List<LocalDate> today;
  private final Dependencies dependencies;
  private final Versions numbers;
  private final List<DaySet> rejected;
  private volatile boolean ended;
  private @Nullable Shared shared;

  /** A snapshot, which is closed when its last user is done. */
  private static final class Shared {
    final ProjectSnapshot snapshot;
    final Versions routes;
    final AtomicInteger users = new AtomicInteger(1);

    Shared(ProjectSnapshot snapshot, Versions routes) {
      this.snapshot = snapshot;
      this.routes = routes;
    }

    void release() {
      if (users.decrementAndGet() == 0) {
        snapshot.close();
      }
    }
  }

  /** The versions are taken before anything is read, so no answer is older than they are. */
  Epoch(Cairn cairn, ZoneId zone, Collection<Source> sources) {
    this.cairn = cairn;
    this.zone = zone;
    this.today = dates();
    try (ProjectSnapshot snapshot = cairn.snapshot()) {
      Dependencies found = snapshot.call(() -> new Dependencies(snapshot.graph(), sources));
      this.dependencies = found;
      this.numbers = snapshot.call(() -> new Versions(cairn, snapshot.sources(), found.numbers()));
      this.rejected = rejectedDays(snapshot, found);
    }
  }

  /** Returns whether its answers reflect every commit that had landed when a request came. */
  public boolean serves(Request request) {
    if (opened - request.arrival() > 0) {
      return true;
    }
    if (!ended && !holds()) {
      ended = true;
    }
    return !ended;
  }

  /** Views go by the project's date, and the questions by their own. */
  private List<LocalDate> dates() {
    return List.of(
        RequestContext.today(cairn.platform().settings().zone()), RequestContext.today(zone));
  }

  private boolean holds() {
    if (dependencies.varies() || !today.equals(dates()) || !numbers.hold()) {
      return false;
    }
    if (rejected.isEmpty()) {
      return true;
    }
    try (ProjectSnapshot now = cairn.snapshot()) {
      return rejected.equals(rejectedDays(now, dependencies));
    }
  }

  private static List<DaySet> rejectedDays(ProjectSnapshot snapshot, Dependencies dependencies) {
    return dependencies.checked().stream()
        .map(
            name ->
                snapshot.call(
                    () ->
                        CheckResults.of(snapshot.graph().node(name, Optional.empty()).nodeStorage())
                            .rejected()))
        .toList();
  }

  /** Does some work on a snapshot that has the stored tables as they are now. */
  public <T> T onSnapshot(Function<ProjectSnapshot, T> work) {
    Shared own = acquire();
    try {
      return own.snapshot.call(() -> work.apply(own.snapshot));
    } catch (Exception e) {
      // A file may have been vacuumed or damaged, which only a new snapshot finds out.
      if (RequestContext.cancellation().isEmpty()
          && Failures.code(e).kind() == ErrorCode.Kind.REFUSED) {
        giveUp(own);
      }
      throw e;
    } finally {
      own.release();
    }
  }

  /** Returns a test that no run has written the stored tables since now. */
  public BooleanSupplier sameTables() {
    Shared own = acquire();
    own.release();
    return own.routes::hold;
  }

  private synchronized Shared acquire() {
    if (shared != null && !shared.routes.hold()) {
      giveUp(shared);
    }
    Shared own = shared != null ? shared : open();
    if (!ended) {
      shared = own;
    }
    if (own == shared) {
      own.users.incrementAndGet();
    }
    return own;
  }

  private Shared open() {
    try (ProjectSnapshot before = cairn.snapshot()) {
      Versions routes =
          before.call(() -> new Versions(cairn, before.sources(), dependencies.routes()));
      return new Shared(cairn.snapshot(), routes);
    }
  }

  private synchronized void giveUp(Shared old) {
    if (shared == old) {
      shared = null;
      old.release();
    }
  }

  /** Frees its snapshot once nobody uses that. Requests that it {@link #serves} can go on. */
  synchronized void end() {
    ended = true;
    if (shared != null) {
      giveUp(shared);
    }
  }
}
