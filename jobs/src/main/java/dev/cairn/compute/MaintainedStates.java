package dev.cairn.compute;

import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Optional;

/**
 * New states that come from the stored ones.
 *
 * @param days the days that they are for
 * @param rows with a day, the groups and each state of their facts
 * @param notes a sentence for any days that were planned this way, and have to be read after all
 */
public record MaintainedStates(DaySet days, Optional<CountedRows> rows, List<String> notes) {}
