package dev.cairn.resolve;

import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Rows that a metric reads. Change detection tracks exactly these.
 *
 * @param fields every field that can change the result: measures, groups, filters and the like. The
 *     facts' time and the keys of joins need not be listed
 * @param reach from days of metric time, before widening to the query's periods, to {@link
 *     Facts#day}
 * @param spine whether this is a time spine, whose days say nothing about where data begins or ends
 */
public record SourceUse(Facts facts, Set<Field> fields, DayMapping reach, boolean spine) {
  public SourceUse {
    fields = Collections.unmodifiableSet(new LinkedHashSet<>(fields));
  }
}
