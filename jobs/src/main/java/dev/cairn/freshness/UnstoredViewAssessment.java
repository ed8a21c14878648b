package dev.cairn.freshness;

import dev.cairn.catalog.Warehouse;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.Refusal;
import dev.cairn.graph.ViewNode;
import dev.cairn.model.TableName;
import dev.cairn.model.View;
import dev.cairn.plan.DayStatuses;
import dev.cairn.plan.WorkItem;
import dev.cairn.source.Sources;
import dev.cairn.source.sql.ParsedSql;
import dev.cairn.store.CatalogView;
import dev.cairn.store.StoredTable;
import dev.cairn.text.Hashes;
import dev.cairn.time.DaySet;
import dev.cairn.view.ViewQuery;
import dev.cairn.view.Views;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A view that has no table. There is no work in it, but for putting it in the catalog. */
public final class UnstoredViewAssessment implements Assessment {
  private final ViewNode target;
  private final ViewQuery query;
  private final Views views;
  private final Warehouse warehouse;
  private final CatalogView entry;
  private final boolean idle;

  UnstoredViewAssessment(Sources sources, Views views, ViewNode target) {
    this.target = target;
    this.views = views;
    this.warehouse = sources.warehouse();
    this.query = new ViewQuery(sources, views, target.view());
    this.entry = target.nodeStorage().catalogView();
    this.idle = target.view().kind() == View.Kind.UNSTORED || entry.isAt(hash());
  }

  @Override
  public ViewNode node() {
    return target;
  }

  @Override
  public List<StoredTable> tables() {
    return List.of();
  }

  @Override
  public boolean provesIdle() {
    return idle;
  }

  @Override
  public List<Refusal> planRefusals() {
    return List.of();
  }

  @Override
  public List<TableDamage.Repair> repairs() {
    return List.of();
  }

  @Override
  public DaySet changed(TableName table) {
    return DaySet.NONE;
  }

  @Override
  public boolean redefined() {
    return false;
  }

  @Override
  public boolean hasUnstoredDays() {
    return false;
  }

  @Override
  public List<WorkItem> work() {
    return List.of();
  }

  @Override
  public boolean idle() {
    return idle;
  }

  @Override
  public List<Refusal> refusals(long maxScan) {
    return idle
        ? List.of()
        : entry.refusal().stream().map(why -> new Refusal(ErrorCode.NOT_OWNER, why)).toList();
  }

  @Override
  public long bytes() {
    return 0;
  }

  @Override
  public long rowsRead() {
    return 0;
  }

  @Override
  public Map<TableName, DaySet> written() {
    return Map.of();
  }

  @Override
  public Map<TableName, DayStatuses> calendars() {
    return Map.of();
  }

  /** Returns the SQL with the views in it written out, so that it needs none of them. */
  public String sql() {
    String sql = views.expand(target.view(), target.view().sql().sample());
    return warehouse.settings().sandbox().isEmpty()
        ? sql
        : new ParsedSql(sql)
            .replace(
                name ->
                    Optional.of(warehouse.locate(name))
                        .filter(own -> !own.equals(name))
                        .map(TableName::sql));
  }

  public String hash() {
    return Hashes.of(
        warehouse.settings().sandbox().isEmpty() ? query.hash() : sql(), target.comment());
  }

  /** Refuses SQL that does not fit its tables. */
  public void requireValid() {
    query.sample();
  }
}
