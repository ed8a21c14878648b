package dev.cairn.refresh;

import dev.cairn.catalog.Warehouse;
import dev.cairn.graph.Node;
import dev.cairn.source.Sources;
import dev.cairn.store.Lease;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.RunId;
import java.util.HashMap;
import java.util.Map;

/** The versions at which one run reads its sources, from its first node to its last. */
final class PinnedSources {
  private final Warehouse warehouse;
  private final RunId run;
  private final Progress progress;

  /** Whether the run got each lock that it asked for, by the name of the node. */
  private final Map<String, Boolean> granted = new HashMap<>();

  private Sources sources;

  PinnedSources(Warehouse warehouse, RunId run, Progress progress) {
    this.warehouse = warehouse;
    this.run = run;
    this.progress = progress;
    this.sources = new Sources(warehouse);
  }

  /** A table is pinned when it is first read, so only the holder of a lock should ask. */
  Sources sources() {
    return sources;
  }

  /** Takes a lock. A run that was waited for may have seen newer versions, so waiting pins anew. */
  Lease lock(NodeStorage nodeStorage) {
    String name = nodeStorage.owner().materialization();
    granted.putIfAbsent(name, false);
    Lease lease =
        nodeStorage
            .lock()
            .acquire(
                run,
                waiting -> {
                  progress.line(waiting);
                  sources = new Sources(warehouse);
                });
    granted.put(name, true);
    return lease;
  }

  /** Returns whether the run asked for a node's lock and did not get it. */
  boolean wasDeniedLock(Node node) {
    return !granted.getOrDefault(node.name(), true);
  }

  boolean hasLocked(Node node) {
    return granted.getOrDefault(node.name(), false);
  }

  RunId run() {
    return run;
  }
}
