package dev.cairn.resolve;

import dev.cairn.model.Calculation;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Measure;
import dev.cairn.model.Metric;
import dev.cairn.model.MetricInput;
import dev.cairn.model.Origin;
import dev.cairn.model.Project;
import dev.cairn.model.SemanticModel;
import dev.cairn.model.Source;
import dev.cairn.text.CasedNames;
import dev.cairn.text.Sql;
import dev.cairn.text.SqlTokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Gives hashes of their own to the pieces of a project's SQL that differ only in the case of {@link
 * CasedNames}, as {@code tags.Red} and {@code tags.red} do. Types are not known here, so a struct's
 * field in two spellings is computed twice. SQL without such a rival keeps its hash.
 */
final class CaseSensitiveHashes {
  private static final String FILTERS = "filters";
  private static final String DERIVED = "derived";
  private static final String SOURCES = "sources";

  /** The ways in which something is spelled, by where it stands and what it is in any case. */
  private final Map<List<String>, Set<List<String>>> seen = new HashMap<>();

  private final Project project;

  CaseSensitiveHashes(Project written) {
    filtersOf(written).forEach(filter -> noteNames(FILTERS, filter));
    for (Metric metric : written.metrics()) {
      if (metric.calculation() instanceof Calculation.Derived derived) {
        noteNames(DERIVED, derived.expr());
      }
    }
    // Sources go first, since SQL over two different ones has no rivalry.
    withQueries(written, sql -> note(SOURCES, sql));
    Project apart = withQueries(written, sql -> marked(SOURCES, sql));
    withExprs(apart, this::note);
    this.project = withExprs(apart, this::marked);
  }

  /** Returns the project with its sources and exprs marked. */
  Project project() {
    return project;
  }

  /**
   * Marks the names that any of the project's filters spells in another way. Each has its own mark,
   * since a filter may be taken apart.
   */
  LocatedText filter(LocatedText filter, QueryPurpose purpose) {
    return withMarks(FILTERS, filter, Set.of(), purpose);
  }

  /**
   * Does the same for the expr of a derived metric.
   *
   * @param maps the inputs that may be maps
   */
  LocatedText derived(LocatedText expr, Set<String> maps, QueryPurpose purpose) {
    return withMarks(DERIVED, expr, maps, purpose);
  }

  /**
   * No source has a say in whether case is data in what the SQL makes itself. Such names are marked
   * without a rival too, but not for the hash, so an edit of their case is a {@link
   * ResolvedQuery#revision}.
   */
  private LocatedText withMarks(
      String scope, LocatedText written, Set<String> maps, QueryPurpose purpose) {
    List<String> names = CasedNames.possibleIn(written.text());
    Set<String> mayBeMaps =
        hasKeyOfResult(written.text()) ? Set.copyOf(SqlTokens.names(written.text())) : maps;
    List<String> data =
        purpose.forHash() ? List.of() : CasedNames.in(written.text(), () -> mayBeMaps);
    StringBuilder sql = new StringBuilder();
    for (SqlTokens.Token token : SqlTokens.of(written.text())) {
      String name = token.text().replace("`", "");
      if (data.contains(name)
          || (names.contains(name) && hasRival(nameIn(scope, name), List.of(name)))) {
        sql.append(CasedNames.mark(List.of(name)));
      }
      sql.append(token.text());
    }
    return new LocatedText(sql.toString(), written.position());
  }

  /** {@link #keysIn} cannot track a key of what a subscript or a call gives. */
  private static boolean hasKeyOfResult(String sql) {
    List<SqlTokens.Token> words = SqlTokens.words(sql);
    return IntStream.range(1, words.size())
        .anyMatch(
            i -> words.get(i).text().equals(".") && words.get(i - 1).text().matches("[)\\]]"));
  }

  /** Returns whether a filter or a derived expr of a formula is marked. */
  static boolean hasMarks(Formula formula) {
    return formula instanceof Formula.Derived derived
        ? hasMarks(derived.expr())
            || derived.inputs().stream().anyMatch(CaseSensitiveHashes::hasMarks)
        : ((Formula.Leaf) formula)
            .aggregate().filters().stream().anyMatch(CaseSensitiveHashes::hasMarks);
  }

  private static boolean hasMarks(SqlTemplate<?> sql) {
    return sql.pieces().stream().anyMatch(CasedNames::hasMark);
  }

  /**
   * Returns the keys that filters take from fields, as values of their own. Among the inputs, they
   * let a run see that their case was edited. Of facts it notes the capitals, and of a joined
   * source it compares the values.
   */
  static List<RowValue> keysIn(List<SqlTemplate<RowValue>> filters) {
    List<RowValue> keys = new ArrayList<>();
    for (SqlTemplate<RowValue> filter : filters) {
      for (int i = 0; i < filter.holes().size(); i++) {
        String path = pathAtStart(filter.pieces().get(i + 1));
        if (!path.isEmpty()
            && filter.holes().get(i) instanceof RowValue.Of of
            && (CasedNames.hasCapital(path) || of.field().join().isPresent())) {
          SourceExpression key = SourceExpression.of(Sql.enclose(of.field().term().expr()) + path);
          keys.add(new RowValue.Of(new Field(of.field().join(), key)));
        }
      }
    }
    return keys;
  }

  private static String pathAtStart(String sql) {
    List<SqlTokens.Token> words = SqlTokens.words(sql);
    StringBuilder path = new StringBuilder();
    for (int i = 0;
        i + 1 < words.size()
            && Set.of(".", ":").contains(words.get(i).text())
            && words.get(i + 1).kind() == SqlTokens.Kind.NAME;
        i += 2) {
      path.append(words.get(i).text()).append(words.get(i + 1).text());
    }
    return path.toString();
  }

  private void noteNames(String scope, LocatedText sql) {
    CasedNames.possibleIn(sql.text())
        .forEach(name -> spellingsOf(nameIn(scope, name)).add(List.of(name)));
  }

  private String note(String scope, String sql) {
    List<String> names = CasedNames.possibleIn(sql);
    if (!names.isEmpty()) {
      spellingsOf(key(scope, sql)).add(names);
    }
    return sql;
  }

  /** Every rival is marked, since what is stored under their common hash may be either's. */
  private String marked(String scope, String sql) {
    List<String> names = CasedNames.possibleIn(sql);
    return !names.isEmpty() && hasRival(key(scope, sql), names)
        ? sql + "\n" + CasedNames.mark(names)
        : sql;
  }

  private Set<List<String>> spellingsOf(List<String> key) {
    return seen.computeIfAbsent(key, unused -> new HashSet<>());
  }

  private boolean hasRival(List<String> key, List<String> names) {
    return seen.getOrDefault(key, Set.of()).stream().anyMatch(other -> !other.equals(names));
  }

  /** Parentheses do not count, since Cairn adds its own before it hashes. */
  private static List<String> key(String scope, String sql) {
    return List.of(scope, SqlTokens.canonical(sql).replaceAll("[() ]", ""));
  }

  private static List<String> nameIn(String scope, String name) {
    return List.of(scope, name.toLowerCase(Locale.ROOT));
  }

  private static Stream<LocatedText> filtersOf(Project project) {
    return Stream.of(
            project.metrics().stream().map(Metric::filters),
            project.metrics().stream()
                .flatMap(metric -> metric.calculation().operands().stream())
                .map(MetricInput::filters),
            project.materializations().stream().map(table -> table.query().where()))
        .flatMap(lists -> lists.flatMap(List::stream));
  }

  private static Project withQueries(Project project, UnaryOperator<String> change) {
    List<SemanticModel> models = new ArrayList<>();
    for (SemanticModel model : project.models()) {
      Source source = model.source();
      Origin origin =
          source.origin() instanceof Origin.Query query
              ? new Origin.Query(change.apply(query.sql()))
              : source.origin();
      models.add(
          model.over(
              new Source(
                  source.name(),
                  origin,
                  source.retention(),
                  source.completeness(),
                  source.position())));
    }
    return new Project(
        models, project.metrics(), project.materializations(), project.spines(), project.views());
  }

  /** {@code change} is given the hash of the origin that an expr reads, and the expr. */
  private static Project withExprs(Project project, BinaryOperator<String> change) {
    Map<String, String> origins = new HashMap<>();
    List<SemanticModel> models = new ArrayList<>();
    for (SemanticModel model : project.models()) {
      String origin = model.source().origin().hash();
      origins.put(model.name(), origin);
      models.add(model.withExprs(expr -> change.apply(origin, expr)));
    }
    List<Metric> metrics = new ArrayList<>();
    for (Metric metric : project.metrics()) {
      if (metric.calculation() instanceof Calculation.Inline inline) {
        String origin = origins.getOrDefault(inline.model().text().toLowerCase(Locale.ROOT), "");
        Measure measure = inline.measure().withExpr(expr -> change.apply(origin, expr));
        metrics.add(metric.as(new Calculation.Inline(inline.model(), measure, inline.gaps())));
      } else {
        metrics.add(metric);
      }
    }
    return new Project(
        models, metrics, project.materializations(), project.spines(), project.views());
  }
}
