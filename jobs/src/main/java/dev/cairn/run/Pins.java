package dev.cairn.run;

import dev.cairn.graph.Node;
import dev.cairn.lake.Engine;
import dev.cairn.source.Sources;
import dev.cairn.store.Lease;
import dev.cairn.store.RunId;
import dev.cairn.store.Site;
import java.util.HashSet;
import java.util.Set;

/** The versions at which one run reads its sources, from its first node to its last. */
final class Pins {
  private final Engine engine;
  private final RunId run;
  private final Progress progress;
  private final Set<String> locked = new HashSet<>();
  private final Set<String> turnedAway = new HashSet<>();
  private Sources sources;

  Pins(Engine engine, RunId run, Progress progress) {
    this.engine = engine;
    this.run = run;
    this.progress = progress;
    this.sources = new Sources(engine);
  }

  /** A table is pinned when it is first read, so only the holder of a lock should ask. */
  Sources sources() {
    return sources;
  }

  /** Takes a lock. A run that was waited for may have seen newer versions, so waiting pins anew. */
  Lease lock(Site site) {
    String name = site.owner().materialization();
    turnedAway.add(name);
    Lease lease =
        site.lock()
            .acquire(
                run,
                waiting -> {
                  progress.line(waiting);
                  sources = new Sources(engine);
                });
    turnedAway.remove(name);
    locked.add(name);
    return lease;
  }

  /** Returns whether the run asked for a node's lock and did not get it. */
  boolean wasTurnedAway(Node node) {
    return turnedAway.contains(node.name());
  }

  boolean hasLocked(Node node) {
    return locked.contains(node.name());
  }
}
