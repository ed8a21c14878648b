package dev.cairn.plan;

import dev.cairn.time.DaySet;
import java.util.Optional;

/**
 * What is stored of a view.
 *
 * @param ledger absent if it has no table
 * @param edited the days on which someone else has changed its rows. They are all days if that is
 *     not known, or if the columns have changed
 * @param staged the ledger of what a rebuild that was cut short had computed
 */
public record StoredView(Optional<Ledger> ledger, DaySet edited, Optional<Ledger> staged) {}
