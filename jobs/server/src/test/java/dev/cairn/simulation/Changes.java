package dev.cairn.simulation;

import java.util.List;
import java.util.Set;

/** Makes up statements that change the rows of the sources. */
record Changes(Dice dice, Setup setup, Data data, Set<String> tables) {
  /** Returns one of the tables of facts. */
  String facts() {
    return tables.contains(Data.VISITS) && dice.chance(40) ? Data.VISITS : Data.ORDERS;
  }

  Change any(String table) {
    return switch (dice.below(3)) {
      case 0 -> insert(table);
      case 1 -> update(table);
      default -> delete(table);
    };
  }

  Change insert(String table) {
    return Change.insert(table, data.emptyFacts().plus(data.newFacts(1 + dice.below(3))));
  }

  Change update(String table) {
    String column =
        dice.oneOf(Data.TIME, "customer", "status", "tag", "tag", "amount", "units", "fee");
    return Change.update(
        table,
        someFacts(),
        new Table.Column(column, data.emptyFacts().type(column)),
        data.fact(0).get(column));
  }

  Change delete(String table) {
    return Change.delete(table, someFacts());
  }

  /** Replaces an order, or brings back a deleted one, and adds another. */
  Change merge() {
    List<Row> rows = List.of(data.fact(1 + dice.below(Data.FIRST_ORDERS)), data.newFacts(1).get(0));
    return Change.merge(Data.ORDERS, data.emptyFacts().plus(rows));
  }

  private Change.Where someFacts() {
    int modulus = dice.oneOf(3, 5, 7);
    int rest = 1 + dice.below(modulus - 1);
    return new Change.Where(
        "id %% %d = %d".formatted(modulus, rest), row -> row.id() % modulus == rest);
  }

  Change customer() {
    return Change.merge(
        Data.CUSTOMERS, Data.emptyCustomers().plus(List.of(data.customer(dice.below(5)))));
  }

  Change joined() {
    String table =
        dice.until(() -> dice.oneOf(Data.CUSTOMERS, Data.COUNTRIES, Data.TIERS), tables::contains);
    int key = dice.below(3);
    return switch (table) {
      case Data.CUSTOMERS ->
          dice.chance(70) ? customer() : Change.delete(table, Change.Where.is("customer", 1 + key));
      case Data.COUNTRIES ->
          Change.merge(table, Data.emptyCountries().plus(List.of(data.country(dice.below(4)))));
      default ->
          Change.update(
              table,
              new Change.Where(
                  "customer = %d AND tier = 'gold'".formatted(key),
                  row -> row.get("customer").equals(key) && row.get("tier").equals("gold")),
              new Table.Column("until", ColumnType.DATE),
              data.day());
    };
  }
}
