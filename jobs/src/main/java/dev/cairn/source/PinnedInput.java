package dev.cairn.source;

import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A table or a set of files that a source reads, pinned when it is opened. */
public interface PinnedInput {
  /** Returns text that changes whenever the rows may have; nothing if that cannot be known. */
  Optional<String> version();

  Dataset<Row> rows();

  /** Returns its size in storage, or 0 if that is unknown. */
  long bytes();

  /** Rows that take the place of a table which a run has yet to write. */
  record StandIn(Dataset<Row> rows) implements PinnedInput {
    @Override
    public Optional<String> version() {
      return Optional.of("unbuilt");
    }

    @Override
    public long bytes() {
      return 0;
    }
  }

  /** Rows that Cairn can read but not inspect. */
  record Opaque(Supplier<Dataset<Row>> reader) implements PinnedInput {
    @Override
    public Optional<String> version() {
      return Optional.empty();
    }

    @Override
    public Dataset<Row> rows() {
      return reader.get();
    }

    @Override
    public long bytes() {
      return 0;
    }
  }
}
