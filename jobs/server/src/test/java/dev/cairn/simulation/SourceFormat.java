package dev.cairn.simulation;

import java.io.IOException;
import java.util.List;

/** What is done to a source table, in the way of its format. Names are {@code schema.table}. */
interface SourceFormat {
  /** Creates a table, or replaces it, with the features of this history. */
  void create(String qualified, Table table);

  /** Runs a statement that all formats take. */
  void execute(String qualified, String statement);

  long version(String qualified);

  void restore(String qualified, long version);

  void compact(String qualified);

  /** Deletes what only earlier versions need. */
  void vacuum(String qualified);

  /** Changes how later rows are written, in one of two ways. */
  void reconfigure(String qualified, boolean first);

  /** Deletes the rows that have some ids, as a stream of changes does. */
  void deleteByKey(String qualified, List<Integer> ids) throws IOException;
}
