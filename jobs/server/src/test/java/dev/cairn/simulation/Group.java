package dev.cairn.simulation;

import java.time.LocalDateTime;
import java.util.List;

/**
 * What the facts of one result row have in common.
 *
 * @param time the start of their period. It is null without a time, and where time is not asked for
 */
record Group(LocalDateTime time, List<Object> attributes) {
  Group at(LocalDateTime other) {
    return new Group(other, attributes);
  }
}
