package dev.cairn.store;

import dev.cairn.config.Settings;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.RequestContext;
import dev.cairn.platform.storage.ChecksummedJson;
import dev.cairn.platform.storage.StatePath;
import dev.cairn.platform.storage.Storage;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * One writer per materialization, across machines. Each holder creates the next numbered file,
 * which only one can do, and renews it for as long as it runs.
 */
public final class Lock {
  private static final Duration POLL = Duration.ofMillis(250);
  private static final Duration MAX_POLL = Duration.ofSeconds(5);
  private static final int FILES_KEPT = 3;

  private final Settings settings;
  private final String materialization;
  private final StatePath folder;
  private final String suffix;
  private final Runnable preflight;

  /**
   * The content of a lock file. Times are milliseconds since 1970.
   *
   * @param epoch grows with every holder, also when the folder was deleted in between
   * @param clean whether it was released with no earlier writer left to fence off
   * @param process lets a run on the same machine see that the holder has died
   */
  public record Claim(
      String holder,
      String run,
      long epoch,
      long since,
      long expires,
      boolean clean,
      ProcessId process) {
    public Claim {
      process = Objects.requireNonNullElse(process, ProcessId.UNKNOWN);
    }

    boolean live() {
      return expires > System.currentTimeMillis() && !process.hasEnded();
    }

    Claim until(long end, boolean released) {
      return new Claim(holder, run, epoch, since, end, released, process);
    }

    /** Names the holder, for messages. */
    public String describe() {
      return "%s (run %s, since %s)"
          .formatted(holder, run, Instant.ofEpochMilli(since).truncatedTo(ChronoUnit.SECONDS));
    }
  }

  Lock(Settings settings, String materialization, StatePath folder, Runnable preflight) {
    this.preflight = preflight;
    // A store that orders commits through DynamoDB would take 7.json for a commit, and ask for the
    // one before it.
    this.suffix = folder.file().filter(Storage::onS3).isPresent() ? ".lock" : ".json";
    this.settings = settings;
    this.materialization = materialization;
    this.folder = folder;
  }

  /** Returns the claim of the run that holds the lock now. */
  public Optional<Claim> holder() {
    return read(newest()).filter(Claim::live);
  }

  /**
   * Refuses a run that could not write safely. Then waits for the lock, and tells {@code waiting}
   * once if it has to.
   */
  public Lease acquire(RunId run, Consumer<String> waiting) {
    preflight.run();
    Instant start = Instant.now();
    for (int tries = 0; ; tries++) {
      RequestContext.checkNotCancelled();
      long number = newest();
      Optional<Claim> last = read(number);
      if (last.filter(Claim::live).isEmpty()) {
        Optional<Lease> lease = claimAfter(number, last, run);
        if (lease.isPresent()) {
          return lease.get();
        }
        tries = -1;
      } else if (Duration.between(start, Instant.now()).compareTo(settings.lockWait()) >= 0) {
        throw new UserError(
            ErrorCode.LOCK_HELD,
            "'%s' is locked by %s. Run again when that has ended, or raise cairn.lock.wait."
                .formatted(materialization, last.get().describe()));
      } else {
        if (tries == 0) {
          waiting.accept(
              "Waiting for the lock on '%s', held by %s"
                  .formatted(materialization, last.get().describe()));
        }
        LockSupport.parkNanos(Math.min(POLL.toNanos() * (1 + tries / 8), MAX_POLL.toNanos()));
      }
    }
  }

  /**
   * Such a store may grant a name outside the file system, to a run that dies before it writes the
   * file. Such a number lapses like any lease, and is passed over.
   */
  private Optional<Lease> claimAfter(long newest, Optional<Claim> last, RunId run) {
    Optional<Lease> lease = claim(newest + 1, last, run, /* skipped= */ false);
    Instant lapsed = Instant.now().plus(settings.lockLease());
    for (long number = newest + 2; lease.isEmpty() && newest() == newest; ) {
      RequestContext.checkNotCancelled();
      if (Instant.now().isBefore(lapsed)) {
        LockSupport.parkNanos(POLL.toNanos());
      } else {
        lease = claim(number++, last, run, /* skipped= */ true);
      }
    }
    return lease;
  }

  private Optional<Lease> claim(long number, Optional<Claim> last, RunId run, boolean skipped) {
    long now = System.currentTimeMillis();
    long epoch = Math.max(now, last.map(Claim::epoch).orElse(0L) + 1);
    Claim claim =
        new Claim(
            RunId.who(),
            run.id(),
            epoch,
            now,
            now + settings.lockLease().toMillis(),
            /* clean= */ false,
            ProcessId.of(ProcessHandle.current()));
    // A slow rival can create a number that was deleted as old, so the newest file decides.
    if (!create(number, ChecksummedJson.write(claim)) || newest() != number) {
      return Optional.empty();
    }
    numbers().filter(old -> old <= number - FILES_KEPT).forEach(old -> file(old).delete());
    return Optional.of(
        new Lease(settings, this, number, claim, skipped || last.filter(Claim::clean).isEmpty()));
  }

  /** A store can take a file and lose its answer. */
  private boolean create(long number, String text) {
    try {
      return file(number).create(text);
    } catch (UserError e) {
      if (file(number).read().map(String::strip).filter(text::equals).isEmpty()) {
        throw e;
      }
      return true;
    }
  }

  boolean isNewest(long number) {
    return newest() == number;
  }

  void write(long number, Claim claim) {
    file(number).replace(claim);
  }

  /** Gives a claim up as if it had never been made, which takes no space on the disk. */
  void withdraw(long number) {
    file(number).delete();
  }

  UserError lost() {
    String taker = read(newest()).map(claim -> " to " + claim.describe()).orElse("");
    return new UserError(
        ErrorCode.LOCK_LOST,
        "This run lost the lock on '%s'%s, and commits nothing more. If it was only slow, raise cairn.lock.lease."
            .formatted(materialization, taker));
  }

  /** A damaged claim holds nothing. Whoever made it is fenced off, as if its lease had lapsed. */
  private Optional<Claim> read(long number) {
    return file(number).read(Claim.class);
  }

  private long newest() {
    return numbers().max().orElse(0);
  }

  private LongStream numbers() {
    return folder.list().stream()
        .filter(name -> name.matches("\\d{1,18}" + Pattern.quote(suffix)))
        .mapToLong(name -> Long.parseLong(name.substring(0, name.indexOf('.'))));
  }

  private StatePath file(long number) {
    return folder.child(number + suffix);
  }
}
