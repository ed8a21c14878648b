package dev.cairn.simulation;

import java.io.IOException;

/**
 * One event of a history, or one check. Shrinking removes steps, so each has to be valid whichever
 * came before it: one that no longer applies does nothing. Its {@code toString} goes into reports.
 */
interface Step {
  /**
   * Acts on the real tables and on the model alike.
   *
   * @throws Finding where Cairn disagrees with the oracle
   */
  void apply(World world) throws IOException;
}
