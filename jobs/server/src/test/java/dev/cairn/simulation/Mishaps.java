package dev.cairn.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.FailingLogStore;
import dev.cairn.Lakehouse;
import dev.cairn.Lakehouse.Outcome;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What can go wrong around a run. */
final class Mishaps {
  private Mishaps() {}

  /**
   * A run in which every commit after the first few fails, before it lands or after. Its lock is
   * released even so, since this process lives on and nobody could take it over.
   */
  record Crash(int commits, boolean landing, List<String> options) implements Step {
    @Override
    public void apply(World world) {
      AtomicInteger left = new AtomicInteger(commits);
      Consumer<String> crash =
          table -> {
            if (!table.equals("cairn_state") && left.getAndDecrement() <= 0) {
              throw new UncheckedIOException(new IOException("Crash"));
            }
          };
      List<String> command = Run.ALL.command();
      command.addAll(options);
      Supplier<Outcome> run = () -> world.cairn(command);
      world.model().runBegins();
      Outcome outcome =
          landing
              ? FailingLogStore.after(world.folder(), crash, run)
              : FailingLogStore.with(world.folder(), crash, run);
      if (left.get() >= 0 && !Run.guarded(world, outcome)) {
        World.succeeded("A run", outcome);
      }
      settle(world);
    }
  }

  /**
   * A run is held at one of its commits. Meanwhile a source changes, and a second run starts.
   *
   * @param leaseLapses whether the first run is held for so long that it loses its locks
   */
  record Rival(int commits, Change change, boolean leaseLapses) implements Step {
    @Override
    public void apply(World world) {
      AtomicInteger left = new AtomicInteger(commits);
      List<Outcome> outcomes = new CopyOnWriteArrayList<>();
      Consumer<String> interlude =
          table -> {
            if (left.getAndDecrement() == 0) {
              outcomes.add(
                  CompletableFuture.supplyAsync(
                          () -> interfere(world), work -> new Thread(work).start())
                      .join());
            }
          };
      world.model().runBegins();
      outcomes.add(
          FailingLogStore.with(world.folder(), interlude, () -> world.cairn(Run.ALL.command())));
      for (Outcome outcome : outcomes) {
        if (!(outcome.status() == 3 && outcomes.size() > 1) && !Run.guarded(world, outcome)) {
          World.succeeded("One of two runs", outcome);
        }
      }
      settle(world);
    }

    /** Delta locks a table within the JVM by its path, so the rival comes in by a link. */
    private Outcome interfere(World world) {
      if (!world.project().gathers()) {
        change.apply(world);
        world.model().runBegins();
      }
      Path root = world.warehouse().root();
      Path link = root.resolveSibling("link");
      try {
        if (!Files.exists(link)) {
          Files.createSymbolicLink(link, root);
        }
        for (Path lock :
            leaseLapses ? Warehouse.files(root, ".*/lock/\\d+\\.json") : List.<Path>of()) {
          Files.writeString(
              lock, Files.readString(lock).replaceAll("\"expires\":\\d+", "\"expires\":1"));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return Lakehouse.runExactly(
          world.arguments(Run.ALL.command()).stream()
              .map(word -> word.equals(root.toString()) ? link.toString() : word)
              .toList());
    }
  }

  /** What a view gathers depends on which commits landed, so a whole run has to follow at once. */
  private static void settle(World world) {
    if (world.project().gathers()) {
      Run.ALL.apply(world);
    }
  }

  /** Someone deletes rows from Cairn's wide table. */
  record OutsideWrite() implements Step {
    @Override
    public void apply(World world) {
      if (world.project().retention()) {
        return;
      }
      Run.ALL.materialize(world);
      String table = "cairn." + world.project().first().name();
      world.changeUnrecorded();
      String columns = String.join(", ", world.project().first().wide().metrics().keySet());
      world.warehouse().execute(table, "DELETE FROM $table WHERE hash(" + columns + ") % 3 <> 1");
    }
  }

  /** Someone runs a statement on the view's table. */
  record WriteToView(String statement) implements Step {
    @Override
    public void apply(World world) {
      Run.ALL.materialize(world);
      world.warehouse().execute("shop." + View.NAME, statement);
    }
  }

  /** For a moment the orders need a reader feature that nobody knows, so nothing is fresh. */
  record UnknownFeature() implements Step {
    private static final String PROTOCOL =
        """
        {"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": ["unheardOf"], "writerFeatures": ["unheardOf"]}}
        """;

    @Override
    public void apply(World world) throws IOException {
      if (!world.project().first().wide().sources().contains(Data.ORDERS)) {
        return;
      }
      Warehouse warehouse = world.warehouse();
      Path commit = warehouse.commit("shop.orders", warehouse.version("shop.orders") + 1);
      Files.writeString(commit, PROTOCOL);
      warehouse.forget();
      Outcome outcome = world.cairn(Run.ALL.command());
      Files.delete(commit);
      warehouse.forget();
      if (!World.refused(outcome, "unheardOf")) {
        throw new Finding("An unknown reader feature is passed over", outcome.err());
      }
    }
  }

  /**
   * A materialization that cannot be computed fails, and leaves those that share its scan whole.
   */
  record BrokenNeighbour() implements Step {
    @Override
    public void apply(World world) {
      Project project = world.project();
      Question broken =
          new Question(
              new TreeMap<>(Map.of("unsound", new SimpleMetric(Data.ORDERS, Measure.BROKEN))),
              Slice.by(Optional.of(project.setup().grain()), List.of()));
      List<Materialization> all = new ArrayList<>(project.materializations());
      all.add(new Materialization("broken", broken, List.of(), new TreeMap<>()));
      world.define(project.with(all));
      world.model().runBegins();
      Outcome outcome = world.cairn(Run.ALL.command());
      world.define(project);
      if (!Run.guarded(world, outcome)) {
        if (outcome.status() > 1 || outcome.out().isEmpty()) {
          throw new Finding("A broken table stops the run", outcome.err());
        }
        for (JsonNode entry : outcome.json().path("materializations")) {
          if (!entry.path("name").asText().equals("broken")
              && !entry.path("outcome").asText().equals("done")) {
            throw new Finding("A broken table fails another", outcome.err());
          }
        }
        new StoredRows(world, outcome.json(), Optional.empty()).compare();
      }
    }
  }

  /** For a moment a customer has two rows, and no query may count that customer's orders twice. */
  record RepeatedKey(Question question) implements Step {
    @Override
    public void apply(World world) {
      Table customers = world.model().table(Data.CUSTOMERS);
      if (!world.project().defines(question) || world.project().retention()) {
        return;
      }
      List<Row> twins = customers.rows().stream().map(row -> row.with("segment", "twin")).toList();
      Change.insert(Data.CUSTOMERS, customers.withRows(twins)).apply(world);
      Outcome outcome = world.cairn(Query.command(question, world.setup(), Query.Way.PLAIN));
      Change.delete(Data.CUSTOMERS, Change.Where.is("segment", "twin")).apply(world);
      world.forgetVersions(Data.CUSTOMERS);
      if (!World.refused(outcome, "more than one row")) {
        List<Row> rows = Cells.of(World.succeeded("A query", outcome));
        world
            .oracle()
            .require(
                "A repeated key counts twice", oracle -> oracle.answer(question).difference(rows));
      }
    }

    @Override
    public String toString() {
      return "RepeatedKey " + question.metrics().keySet() + " " + question.slice();
    }
  }
}
