package dev.cairn.resolve;

import dev.cairn.time.Grain;
import java.util.Optional;

/**
 * Something that metrics can be grouped by.
 *
 * @param type {@code time}, {@code categorical} or {@code entity}
 * @param grain the finest grain of a time
 * @param source the source that holds it; empty for {@code metric_time}
 */
public record Grouping(String name, String type, Optional<Grain> grain, String source) {}
