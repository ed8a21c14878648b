package dev.cairn.run;

import dev.cairn.error.UserError;
import dev.cairn.graph.ViewTarget;
import dev.cairn.lake.Engine;
import dev.cairn.source.Sources;
import dev.cairn.store.Lease;
import dev.cairn.store.Site;
import dev.cairn.view.Views;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Brings one view up to date. */
final class ViewRun {
  private final Engine engine;
  private final Views views;
  private final Pins pins;
  private final ViewTarget target;
  private final Progress progress;
  private Optional<Planned> planned = Optional.empty();

  ViewRun(Engine engine, Views views, Pins pins, ViewTarget target, Progress progress) {
    this.engine = engine;
    this.views = views;
    this.pins = pins;
    this.target = target;
    this.progress = progress;
  }

  Outcome run(Demand demand, long maxScan, Consumer<Planned> announce) {
    try {
      return target.view().stored() ? build(demand, maxScan, announce) : declare(announce);
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      return Outcome.failed(engine, target, planned, e);
    }
  }

  private Outcome declare(Consumer<Planned> announce) {
    Declaration declaration = new Declaration(engine, new Sources(engine), views, target);
    if (!declaration.idle()) {
      announce.accept(declaration);
      declaration.write();
    }
    return Outcome.idle(declaration);
  }

  private Outcome build(Demand demand, long maxScan, Consumer<Planned> announce) {
    Site site = target.site();
    ViewAssessment glance = assess(new Sources(engine), demand, false);
    Optional<UserError> foreign = site.environmentRefusal(glance.table().stream().toList());
    if (glance.provesIdle() || (foreign.isPresent() && glance.idle())) {
      Materializer.requireNone(glance.plan().refusals());
      return Outcome.idle(glance);
    }
    if (foreign.isPresent()) {
      throw foreign.get();
    }
    try (Lease lease = pins.lock(site)) {
      progress.phase(target.name() + ": looking for changes", 0, 0);
      site.requireEnvironment();
      site.takeCharge(lease);
      ViewAssessment assessment = assess(pins.sources(), demand, true);
      List<String> refusals = assessment.refusals(maxScan);
      planned = Optional.of(assessment);
      Materializer.requireNone(refusals);
      announce.accept(assessment);
      long bytes = assessment.bytes();
      assessment.clearDamage(lease);
      long rows = new ViewUpdate(engine, assessment, lease, progress).run();
      return new Outcome(target, planned, Map.of(site.wide(), rows), bytes, Optional.empty());
    }
  }

  private ViewAssessment assess(Sources sources, Demand demand, boolean records) {
    return new ViewAssessment(
        engine, sources, views, target, demand, records, UnaryOperator.identity());
  }
}
