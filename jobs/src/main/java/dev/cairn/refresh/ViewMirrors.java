package dev.cairn.refresh;

import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.UnstoredViewAssessment;
import dev.cairn.freshness.ViewAssessment;
import dev.cairn.graph.ViewNode;
import dev.cairn.model.Mirror;
import dev.cairn.model.Partitioning;
import dev.cairn.model.TableName;
import dev.cairn.plan.PartitionColumn;
import dev.cairn.plan.ViewDesign;
import dev.cairn.publish.Publication;
import dev.cairn.store.Store;
import dev.cairn.store.StoredTable;
import dev.cairn.time.Grain;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a view's {@code destinations} should hold. */
final class ViewMirrors {
  private ViewMirrors() {}

  static List<Publication> of(Store store, Assessment planned) {
    ViewNode target = (ViewNode) planned.node();
    TableName table = target.nodeStorage().wide();
    boolean renamed =
        !target.view().name().orIn(store.warehouse().settings().schema()).equals(table);
    List<Publication> wanted = new ArrayList<>();
    for (Mirror listed : target.view().mirrors()) {
      Mirror mirror = renamed ? Publisher.beside(listed, table) : listed;
      if (planned instanceof UnstoredViewAssessment view) {
        wanted.add(new Publication.View(mirror, table, view.sql(), view.hash()));
      } else if (planned instanceof ViewAssessment view) {
        target
            .nodeStorage()
            .open(table)
            .ifPresent(stored -> wanted.add(table(mirror, view.plan().design(), stored)));
      }
    }
    return wanted;
  }

  private static Publication table(Mirror mirror, ViewDesign design, StoredTable stored) {
    Optional<String> time =
        design
            .dayColumn()
            .filter(
                name ->
                    design
                        .dependencies()
                        .columns()
                        .getOrDefault(name, "")
                        .matches("date|timestamp.*"));
    List<String> indexed =
        Stream.of(time.stream().toList(), design.keys(), design.layout().clusterBy())
            .flatMap(List::stream)
            .distinct()
            .toList();
    return new Publication.Table(
        mirror,
        stored,
        time,
        indexed,
        design.partition().map(ViewMirrors::partitioning),
        design.layout().clusterBy(),
        design.options().ttl(),
        design.mode() == ViewDesign.Mode.REPLACE
            ? Publication.Strategy.CREATE_REPLACE
            : Publication.Strategy.DELETE_INSERT,
        design.shape());
  }

  private static Publication.Partitioning partitioning(PartitionColumn column) {
    Grain grain = column.wanted().unit() == Partitioning.Unit.HOUR ? Grain.HOUR : Grain.DAY;
    return column
        .wanted()
        .range()
        .<Publication.Partitioning>map(
            range ->
                new Publication.Partitioning.Ranges(
                    column.of(), range.start(), range.end(), range.interval()))
        .orElse(new Publication.Partitioning.By(column.of(), grain));
  }
}
