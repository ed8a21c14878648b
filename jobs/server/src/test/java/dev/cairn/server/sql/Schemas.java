package dev.cairn.server.sql;

import dev.cairn.time.Grain;
import java.time.ZonedDateTime;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Virtual tables for the tests that need no project. */
public final class Schemas {
  private static final List<VirtualTable.Column> COLUMNS =
      List.of(
          new VirtualTable.Column(
              "metric_time", "", new Expr.Dimension("metric_time", "day", Optional.of(Grain.DAY))),
          new VirtualTable.Column("shop", "", new Expr.Dimension("shop", "", Optional.empty())),
          new VirtualTable.Column("amount", "", new Expr.Metric("amount", true)),
          new VirtualTable.Column("buyers", "", new Expr.Metric("buyers", false)));

  public static final VirtualTable.Schema DAILY =
      new VirtualTable.Schema() {
        @Override
        public Collection<String> names() {
          return List.of("all_metrics", "daily");
        }

        @Override
        public Optional<VirtualTable> table(String name) {
          return Optional.of(name)
              .filter(names()::contains)
              .map(
                  known ->
                      new VirtualTable(
                          known, "", known.equals("daily"), List.of(), Optional.empty(), COLUMNS));
        }

        @Override
        public Grain grain(String metric) {
          return Grain.DAY;
        }

        @Override
        public Grain week() {
          return Grain.WEEK;
        }

        @Override
        public boolean withholds(String metric) {
          return metric.equals("salaries");
        }
      };

  private Schemas() {}

  public static QueryPlan plan(String sql) {
    return QueryPlan.of(
        Statement.of(sql),
        Optional.of(List.of()),
        DAILY,
        ZonedDateTime.parse("2025-03-10T12:00:00Z"));
  }
}
