package dev.cairn.definitions;

import static dev.cairn.text.Sql.quote;

import dev.cairn.model.Calculation;
import dev.cairn.model.Completeness;
import dev.cairn.model.Dialect;
import dev.cairn.model.Dimension;
import dev.cairn.model.Entity;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Measure;
import dev.cairn.model.Metric;
import dev.cairn.model.MetricInput;
import dev.cairn.model.Origin;
import dev.cairn.model.Retention;
import dev.cairn.model.SemanticModel;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.text.Spelling;
import dev.cairn.time.Grain;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads Transform's data sources and dbt's semantic models, in both of dbt's specs. */
final class ModelReader {
  private final DbtTables tables;
  private final DbtConfigs configs;
  private final ProjectBuilder project;

  ModelReader(DbtTables tables, DbtConfigs configs, ProjectBuilder project) {
    this.configs = configs;
    this.tables = tables;
    this.project = project;
  }

  /** Reads a {@code data_source}, or a semantic model that stands on its own. */
  void read(YamlValue item, Dialect dialect) {
    item.as(dialect == Dialect.TRANSFORM ? AllowedKeys.DATA_SOURCE : AllowedKeys.SEMANTIC_MODEL);
    String name = item.need("name").reference().map(LocatedText::text).orElse("");
    YamlValue entities = item.get(dialect == Dialect.TRANSFORM ? "identifiers" : "entities");
    YamlValue dimensions = item.get("dimensions");
    List<YamlValue> primary =
        dimensions.items().stream()
            .filter(dimension -> dimension.get("type_params").get("is_primary").flag())
            .toList();
    if (primary.size() > 1) {
      primary.get(1).report("Only one time dimension can have 'is_primary: true'.");
    }
    YamlValue time = item.get("defaults").as(AllowedKeys.DEFAULTS).get("agg_time_dimension");
    add(
        new SemanticModel(
            SourceReader.read(item, name, dialect, tables),
            dialect,
            item.get("primary_entity").name(),
            (primary.isEmpty() ? time : primary.get(0).get("name"))
                .reference()
                .map(LocatedText::text),
            entities.each(entity -> entity(entity, entities)),
            dimensions.each(ModelReader::dimension),
            item.get("measures").each(measure -> measure(measure, dialect, Notes.owners(item)))),
        item);
  }

  /** Reads the semantic model on a dbt model, and returns its name if it has one. */
  Optional<LocatedText> readNested(YamlValue model) {
    YamlValue semantics = model.get("semantic_model");
    YamlValue named = model.absent().with("name", semantics.get("name").or(model.get("name")));
    YamlValue configured =
        configs.configured("semantic-models", named.with("config", semantics.get("config")));
    YamlValue config = configured.get("config");
    boolean enabled =
        semantics.isMapping()
            ? semantics
                .as(AllowedKeys.MODEL_SEMANTICS)
                .get("enabled")
                .or(config.get("enabled"))
                .flag(/* ifAbsent= */ true)
            : semantics.flag() && config.get("enabled").flag(/* ifAbsent= */ true);
    Optional<LocatedText> name = semantics.get("name").or(model.get("name")).reference();
    if (!enabled || name.isEmpty()) {
      return Optional.empty();
    }
    YamlValue derived = model.get("derived_semantics").as(AllowedKeys.DERIVED_SEMANTICS);
    List<Entity> entities =
        new ArrayList<>(
            derived.get("entities").each(entity -> entity(entity, derived.get("entities"))));
    List<Dimension> dimensions = new ArrayList<>();
    for (YamlValue column : model.get("columns").items()) {
      columnEntity(column).ifPresent(entities::add);
      if (column.get("dimension").present()) {
        nestedDimension(column.get("dimension"), column).ifPresent(dimensions::add);
      }
    }
    dimensions.addAll(
        derived.get("dimensions").each(dimension -> nestedDimension(dimension, dimension)));
    TableName table = tables.model(model.need("name").text().orElse(""), name.get().text());
    Optional<Retention> retention =
        SourceReader.retention(semantics)
            .or(() -> SourceReader.retention(model))
            .or(() -> SourceReader.retention(configured));
    add(
        new SemanticModel(
            SourceReader.completed(
                new Source(name.get().text(), new Origin.Table(table), retention, model.position()),
                SourceReader.completeThrough(semantics)
                    .or(SourceReader.completeThrough(model))
                    .or(SourceReader.completeThrough(configured))),
            Dialect.DBT,
            model.get("primary_entity").name(),
            model.get("agg_time_dimension").reference().map(LocatedText::text),
            entities,
            dimensions,
            List.of()),
        model);
    return name;
  }

  /** A source's rows expire, and its days become complete, by its primary time. */
  private void add(SemanticModel model, YamlValue written) {
    Source source = model.source();
    Optional<Dimension> time = model.primaryTime().flatMap(model::dimension);
    Optional<Retention> retention =
        source.retention().map(kept -> kept.countedFrom(time.map(Dimension::expr)));
    if (time.isEmpty() && source.completeness().stream().anyMatch(rule -> rule.query().isEmpty())) {
      written.report(
          "Source '%s' has no primary time, so it has no last day. Give 'complete_through' a query."
              .formatted(source.name()));
    }
    List<Completeness> rules =
        source.completeness().stream()
            .map(
                rule ->
                    time.map(known -> rule.by(known.expr(), known.grain().orElse(Grain.DAY)))
                        .orElse(rule))
            .toList();
    project.add(
        model.over(
            new Source(source.name(), source.origin(), retention, rules, source.position())));
  }

  private Optional<Measure> measure(YamlValue item, Dialect dialect, List<String> sourceOwners) {
    Optional<Measure> measure =
        item.as(AllowedKeys.MEASURE)
            .need("name")
            .name()
            .map(name -> MeasureReader.read(item, name, item.get("expr")));
    if (item.get("create_metric").flag() && measure.isPresent()) {
      LocatedText name = new LocatedText(measure.get().name(), item.position());
      project.addUnlessDefined(
          new Metric(
              name.text(),
              dialect,
              Notes.text(item, "create_metric_display_name", "label"),
              item.get("description").text(),
              Notes.owners(item).isEmpty() ? sourceOwners : Notes.owners(item),
              new Calculation.Simple(MetricInput.plain(MetricInput.Kind.MEASURE, name)),
              List.of(),
              Optional.empty(),
              item.position()));
    }
    return measure;
  }

  private static Optional<Entity> entity(YamlValue item, YamlValue siblings) {
    Entity.Type type =
        item.as(AllowedKeys.ENTITY)
            .need("type")
            .keyword(Entity.Type.class)
            .orElse(Entity.Type.FOREIGN);
    List<Entity.Part> parts =
        item.get("identifiers").each(part -> part(part.as(AllowedKeys.ENTITY_PART), siblings));
    return part(item)
        .map(
            whole ->
                new Entity(
                    whole.name(),
                    type,
                    parts.isEmpty() ? List.of(whole) : parts,
                    Notes.text(item, "description"),
                    item.position()));
  }

  private static Optional<Entity.Part> part(YamlValue part, YamlValue siblings) {
    Optional<String> ref = part.get("ref").name();
    if (ref.isEmpty()) {
      return part(part);
    }
    List<Entity.Part> known = siblings.each(ModelReader::part);
    Optional<Entity.Part> sibling =
        known.stream().filter(other -> other.name().equals(ref.get())).findFirst();
    if (sibling.isEmpty()) {
      part.report(
          "Unknown identifier '%s'.%s"
              .formatted(
                  ref.get(),
                  Spelling.hint(ref.get(), known.stream().map(Entity.Part::name).toList())));
    }
    return sibling.map(
        other -> new Entity.Part(part.get("name").name().orElse(other.name()), other.expr()));
  }

  private static Optional<Entity.Part> part(YamlValue item) {
    return item.need("name")
        .name()
        .map(name -> new Entity.Part(name, item.get("expr").text().orElse(quote(name))));
  }

  private static Optional<Entity> columnEntity(YamlValue column) {
    YamlValue entity = column.get("entity");
    YamlValue type = entity.isMapping() ? entity.as(AllowedKeys.ENTITY).need("type") : entity;
    return type.keyword(Entity.Type.class)
        .flatMap(
            kind ->
                entity
                    .get("name")
                    .or(column.need("name"))
                    .name()
                    .map(
                        name ->
                            new Entity(
                                name,
                                kind,
                                List.of(new Entity.Part(name, expr(entity, column))),
                                Notes.text(entity, "description")
                                    .or(() -> Notes.text(column, "description")),
                                entity.position())));
  }

  private static Optional<Dimension> dimension(YamlValue item) {
    YamlValue params =
        item.as(AllowedKeys.DIMENSION).get("type_params").as(AllowedKeys.DIMENSION_PARAMS);
    Optional<Grain> grain = grain(item.need("type"), params.get("time_granularity"));
    Dimension.Bound bound = bound(params);
    boolean partition = item.get("is_partition").flag();
    return part(item)
        .map(
            part ->
                new Dimension(
                    part.name(),
                    part.expr(),
                    Notes.text(item, "description"),
                    grain,
                    partition,
                    bound,
                    item.position()));
  }

  private static Optional<Dimension> nestedDimension(YamlValue item, YamlValue column) {
    YamlValue type = item.isMapping() ? item.as(AllowedKeys.MODEL_DIMENSION).need("type") : item;
    Optional<Grain> grain = grain(type, item.get("granularity").or(column.get("granularity")));
    Dimension.Bound bound = bound(item);
    boolean partition = item.get("is_partition").flag();
    return item.get("name")
        .or(column.need("name"))
        .name()
        .map(
            name ->
                new Dimension(
                    name,
                    expr(item, column),
                    Notes.text(item, "description").or(() -> Notes.text(column, "description")),
                    grain,
                    partition,
                    bound,
                    item.position()));
  }

  private static String expr(YamlValue item, YamlValue column) {
    return item.get("expr").text().orElse(quote(column.get("name").text().orElse("")));
  }

  private static Optional<Grain> grain(YamlValue type, YamlValue grain) {
    if (!type.keyword("categorical", "time").equals(Optional.of("time"))) {
      return Optional.empty();
    }
    if (!grain.present()) {
      grain.report("A time dimension needs a '%s', such as day.".formatted(grain.key()));
    }
    return Optional.of(grain.grain().orElse(Grain.DAY));
  }

  private static Dimension.Bound bound(YamlValue params) {
    YamlValue validity = params.get("validity_params").as(AllowedKeys.VALIDITY);
    if (validity.get("is_start").flag()) {
      return Dimension.Bound.START;
    }
    return validity.get("is_end").flag() ? Dimension.Bound.END : Dimension.Bound.NONE;
  }
}
