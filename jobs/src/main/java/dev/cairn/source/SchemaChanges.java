package dev.cairn.source;

import static dev.cairn.text.Sql.quote;

import dev.cairn.catalyst.Plans;
import dev.cairn.model.Origin;
import dev.cairn.model.Source;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Fallback;
import dev.cairn.platform.Session;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.table.TableChange;
import dev.cairn.table.Version;
import dev.cairn.text.Hashes;
import dev.cairn.text.SqlTokens;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Tells whether SQL means the same after its tables' columns have changed. A column that is moved
 * or added changes no file, yet can pair up differently under a UNION, join a NATURAL join, fall
 * under a star, or take over a name. So the SQL is planned over both sets of columns.
 */
public final class SchemaChanges {
  private static final Pattern STAR = Pattern.compile("([(,.]|distinct) \\*");

  private SchemaChanges() {}

  /**
   * Marks every day of a view whose SQL has come to mean something else since its ledger.
   *
   * @param query the SQL over the views that it is given for its tables
   */
  public static StaleDays ofView(
      Sources sources,
      List<Source> tables,
      Ledger ledger,
      Function<Function<Source, String>, Dataset<Row>> query) {
    Map<PinnedInput, StructType> before = new HashMap<>();
    List<String> names = new ArrayList<>();
    for (Source source : tables) {
      Optional<PinnedTable> table = sources.open(source).plain(PinnedTable.class);
      table
          .flatMap(pinned -> versionIn(ledger, pinned).flatMap(from -> schemaAt(pinned, from)))
          .ifPresent(
              schema -> {
                before.put(table.get(), schema);
                names.add(((Origin.Table) source.origin()).name().toString());
              });
    }
    boolean same =
        keepsMeaning(
            sources.session(),
            before,
            viewOf ->
                query.apply(
                    source -> sources.session().view(sources.open(source).rowsFrom(viewOf))));
    return same ? StaleDays.NONE : StaleDays.of(Reason.SOURCE_CHANGED, names.get(0), DaySet.ALL);
  }

  /**
   * No two tables have the same mark, so it does not matter which input holds it. The latest are
   * tried first, since each older version takes more of the history to look up.
   */
  private static Optional<Version> versionIn(Ledger ledger, PinnedTable table) {
    return ledger.inputs().values().stream()
        .flatMap(seen -> CheckpointedTables.marksIn(seen).stream())
        .sorted(Comparator.comparingInt(String::length).thenComparing(mark -> mark).reversed())
        .flatMap(mark -> table.table().find(mark).stream())
        .findFirst();
  }

  /** Where the history no longer has the columns, every day is doubted for that reason. */
  private static Optional<StructType> schemaAt(PinnedTable table, Version version) {
    return Fallback.attemptOptional(() -> table.table().changeSince(version).otherSchema());
  }

  /** Returns whether a tracked input may read a column of its source. */
  static boolean reads(TrackedInput tracked, String column) {
    return readsEveryColumn(tracked)
        || exprs(tracked)
            .anyMatch(expr -> SqlTokens.names(expr).contains(column.toLowerCase(Locale.ROOT)));
  }

  /** Returns whether it has something like {@code hash(*)}. */
  static boolean readsEveryColumn(TrackedInput tracked) {
    return exprs(tracked).anyMatch(SchemaChanges::hasStar);
  }

  static boolean hasStar(String expr) {
    return STAR.matcher(SqlTokens.canonical(expr)).find();
  }

  static Stream<String> exprs(TrackedInput tracked) {
    return Stream.concat(
        Stream.of(tracked.facts().time()), tracked.terms().stream().map(SourceExpression::expr));
  }

  /**
   * Returns whether a query has the same optimized plan over some tables' earlier columns as over
   * their present ones. It returns false where there is no plan to look at.
   */
  static boolean keepsMeaning(
      Session session,
      Map<PinnedInput, StructType> before,
      Function<Function<PinnedInput, String>, Dataset<Row>> query) {
    if (before.isEmpty() || !session.capabilities().sparkInternals()) {
      return before.isEmpty();
    }
    Map<PinnedInput, TableChange.Sides> outlines = new HashMap<>();
    Function<PinnedInput, TableChange.Sides> outline =
        table ->
            outlines.computeIfAbsent(
                table,
                unused -> {
                  StructType now = table.rows().schema();
                  return outline(session, before.getOrDefault(table, now), now);
                });
    return Fallback.attempt(
            () ->
                Plans.computeTheSame(
                    query.apply(table -> session.view(outline.apply(table).before())),
                    query.apply(table -> session.view(outline.apply(table).after()))))
        .orElse(false);
  }

  /**
   * Returns one relation without files under two sets of columns, which share those that stayed.
   */
  private static TableChange.Sides outline(Session session, StructType before, StructType now) {
    StructType all = new StructType();
    Map<String, String> places = new HashMap<>();
    for (StructType schema : List.of(now, before)) {
      for (StructField field : schema.asNullable().fields()) {
        String place = "c" + places.size();
        if (places.putIfAbsent(identity(field), place) == null) {
          all = all.add(place, field.dataType());
        }
      }
    }
    Dataset<Row> rows = Plans.unknownRows(session.spark(), all);
    Function<StructType, Dataset<Row>> select =
        schema ->
            rows.selectExpr(
                Arrays.stream(schema.fields())
                    .map(field -> places.get(identity(field)) + " AS " + quote(field.name()))
                    .toArray(String[]::new));
    return new TableChange.Sides(select.apply(before), select.apply(now));
  }

  /** Returns a column's name, a space, and a hash of its type. */
  static String identity(StructField field) {
    return field.name() + " " + Hashes.of(field.dataType().catalogString());
  }
}
