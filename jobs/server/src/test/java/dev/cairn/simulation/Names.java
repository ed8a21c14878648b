package dev.cairn.simulation;

/** How a dialect spells things, for metrics over the source {@code source}. */
record Names(boolean dbt, String source) {
  String of(Attribute attribute) {
    return dbt && attribute.own() ? source + "_row__" + attribute.path() : attribute.path();
  }

  String of(Period period) {
    return dbt || period != Period.DAY ? "metric_time__" + period.label() : "metric_time";
  }

  String inFilter(Attribute attribute) {
    String call = attribute == Attribute.CUSTOMER ? "Entity" : "Dimension";
    return dbt ? "{{ %s('%s') }}".formatted(call, of(attribute)) : of(attribute);
  }

  String inFilter(Period period) {
    return dbt ? "{{ TimeDimension('metric_time', '%s') }}".formatted(period.label()) : of(period);
  }
}
