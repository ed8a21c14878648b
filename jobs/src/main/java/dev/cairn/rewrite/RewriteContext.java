package dev.cairn.rewrite;

import dev.cairn.platform.Session;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.TimeSql;
import dev.cairn.source.Sources;
import dev.cairn.time.DaySet;

/** What the rewriting of one query works with. */
record RewriteContext(Sources sources, DefinitionAnalyzer reader, TableRecognizer tables) {
  Session session() {
    return sources.session();
  }

  /** Returns the condition for the rows of some facts on some days, and perhaps those of no day. */
  String within(Facts facts, DaySet days, boolean untimed) {
    String day = TimeSql.term(facts.source(), facts.day(), sources);
    return TimeSql.within(day, days) + (untimed ? " OR " + day + " IS NULL" : "");
  }
}
