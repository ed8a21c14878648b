package dev.cairn.source;

import dev.cairn.lake.Commit;
import dev.cairn.lake.Engine;
import dev.cairn.lake.FileChanges;
import dev.cairn.lake.FileLog;
import dev.cairn.lake.Globs;
import dev.cairn.lake.TableLog;
import dev.cairn.lake.TableMetadata;
import dev.cairn.model.Origin;
import dev.cairn.plan.Seen;
import dev.cairn.plan.Watch;
import dev.cairn.text.SqlTokens;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Looks in what is left of a Delta table's history for a change that the release which wrote format
 * 1 could miss. It goes by the log and the words of the SQL, so it errs towards finding one.
 */
final class Format1Misses {
  private static final Pattern NESTING =
      Pattern.compile("\\b(struct|named_struct|array|collect_list|array_agg|from_json) \\(");
  private static final Pattern ALL_COLUMNS =
      Pattern.compile("(select|distinct|[(,.]) \\*|\\btable ");
  private static final Pattern BY_PLACE =
      Pattern.compile(
          "\\b(union|except|intersect|minus|distinct|pivot|all)\\b|\\( (\\S+ \\. )?\\*|\\) (as )?\\w+ \\(");

  private final Engine engine;
  private final Watch watch;
  private final TableLog log;
  private final long last;
  private final String sql;

  private Format1Misses(Engine engine, Watch watch, TableLog log, long last, String sql) {
    this.engine = engine;
    this.watch = watch;
    this.log = log;
    this.last = last;
    this.sql = SqlTokens.canonical(sql).replace("count ( * )", "1");
  }

  /** {@code reader} is the SQL of a view that reads the watched source, or empty. */
  static Optional<String> of(Sources sources, Watch watch, Seen seen, String reader) {
    Origin origin = watch.source().origin();
    String sql =
        Stream.concat(
                Stream.of(reader, origin instanceof Origin.Query query ? query.sql() : ""),
                Reshaping.exprs(watch))
            .collect(Collectors.joining("\n;\n"));
    String name =
        origin instanceof Origin.Table table ? table.name().toString() : watch.source().name();
    for (Stored part : sources.open(watch.source()).parts()) {
      if (part instanceof StoredFiles files
          && files.stamps().size() > 1
          && files.stamps().keySet().stream().anyMatch(Globs::looksLikeOne)) {
        return Optional.of("files that were read twice in " + name);
      }
      if (part instanceof StoredDelta table) {
        TableLog log = table.log();
        long last =
            SeenTables.marksIn(seen).stream()
                .flatMap(mark -> log.find(mark).stream())
                .findFirst()
                .orElseGet(log::latest);
        Optional<String> found =
            DeltaChanges.attempt(
                    sources.engine(),
                    new Format1Misses(sources.engine(), watch, log, last, sql)::find)
                .orElse(Optional.of("a change to"));
        if (found.isPresent()) {
          return Optional.of(found.get() + " " + name);
        }
      }
    }
    return Optional.empty();
  }

  /** Returns the start of a phrase that the table's name ends, such as "a RESTORE of". */
  private Optional<String> find() {
    if (watch.join().isEmpty()) {
      Optional<Commit> irregular =
          log.files().flatMap(files -> FileChanges.firstIrregular(files, last));
      if (irregular.isPresent()) {
        return Optional.of(
            irregular.get().operation().equals("RESTORE")
                ? "a RESTORE of"
                : "an unusual commit to");
      }
    }
    if (readsNested() && mayHaveReplacedRows()) {
      return Optional.of("a change inside a nested value of");
    }
    if (log.metadata().hasIdlePhysicalNames() && watch.join().isEmpty()) {
      return Optional.of("a write to");
    }
    return Optional.of("a change to the columns of").filter(unused -> reshaped());
  }

  private List<Commit> commits() {
    return log.commits(log.oldestFrom(1) - 1, last);
  }

  private boolean mayHaveReplacedRows() {
    return log.files()
        .map(files -> FileChanges.removesRows(files, last))
        .orElseGet(() -> commits().stream().anyMatch(Commit::changesRows));
  }

  /** A field or an element of a nested column is a value of its own. */
  private boolean readsNested() {
    Set<String> nested =
        log.metadata().columns().stream()
            .filter(column -> column.type().startsWith("{"))
            .map(Format1Misses::nameOf)
            .collect(Collectors.toSet());
    return NESTING.matcher(sql).find()
        || Reshaping.exprs(watch)
            .map(expr -> SqlTokens.canonical(expr).replaceAll("\\S+ [.\\[]", ""))
            .anyMatch(expr -> !Collections.disjoint(SqlTokens.names(expr), nested));
  }

  private boolean reshaped() {
    if (!(log instanceof FileLog files)) {
      return takesColumnsByPlace()
          && commits().stream().anyMatch(commit -> commit.operation().contains("COLUMN"));
    }
    List<TableMetadata> schemas = new ArrayList<>();
    files
        .actions(log.oldestFrom(0) - 1, last)
        .forEach(commit -> commit.metadata().ifPresent(schemas::add));
    DeltaChanges.attempt(engine, () -> files.metadata(log.oldestFrom(0)))
        .ifPresent(earliest -> schemas.add(0, earliest));
    return IntStream.range(1, schemas.size())
        .anyMatch(i -> matters(schemas.get(i - 1), schemas.get(i)));
  }

  private boolean matters(TableMetadata before, TableMetadata after) {
    // A retyped column of facts was noticed, unless only its collation or its padding changed.
    boolean retyped =
        (watch.join().isPresent() || before.columns().equals(after.columns()))
            && after.exactColumns().stream()
                .filter(
                    column ->
                        namesOf(before).contains(nameOf(column))
                            && !before.exactColumns().contains(column))
                .anyMatch(column -> SqlTokens.names(sql).contains(nameOf(column)));
    if (retyped || watch.join().isPresent() || namesOf(before).equals(namesOf(after))) {
      return retyped;
    }
    Set<String> words = SqlTokens.names(sql);
    boolean mayCapture =
        words.contains("select")
            && namesOf(after).stream()
                .anyMatch(name -> !namesOf(before).contains(name) && words.contains(name));
    return mayCapture || words.contains("natural") || takesColumnsByPlace();
  }

  private boolean takesColumnsByPlace() {
    return ALL_COLUMNS.matcher(sql).find() && BY_PLACE.matcher(sql).find();
  }

  private static List<String> namesOf(TableMetadata table) {
    return table.columns().stream().map(Format1Misses::nameOf).toList();
  }

  private static String nameOf(TableMetadata.Column column) {
    return column.name().toLowerCase(Locale.ROOT);
  }
}
