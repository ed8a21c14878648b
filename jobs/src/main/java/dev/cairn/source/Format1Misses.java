package dev.cairn.source;

import dev.cairn.model.Origin;
import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Fallback;
import dev.cairn.platform.storage.Globs;
import dev.cairn.source.file.PinnedFiles;
import dev.cairn.table.Commit;
import dev.cairn.table.TableMetadata;
import dev.cairn.table.Version;
import dev.cairn.table.VersionedTable;
import dev.cairn.text.SqlTokens;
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
 * Looks in what is left of a table's history for a change that the release which wrote format 1
 * could miss. It goes by the history and the words of the SQL, so it errs towards finding one.
 */
final class Format1Misses {
  private static final Pattern NESTING =
      Pattern.compile("\\b(struct|named_struct|array|collect_list|array_agg|from_json) \\(");
  private static final Pattern ALL_COLUMNS =
      Pattern.compile("(select|distinct|[(,.]) \\*|\\btable ");
  private static final Pattern BY_PLACE =
      Pattern.compile(
          "\\b(union|except|intersect|minus|distinct|pivot|all)\\b|\\( (\\S+ \\. )?\\*|\\) (as )?\\w+ \\(");
  private final TrackedInput tracked;
  private final VersionedTable table;
  private final Version last;
  private final String sql;

  private Format1Misses(TrackedInput tracked, VersionedTable table, Version last, String sql) {

    this.tracked = tracked;
    this.table = table;
    this.last = last;
    this.sql = SqlTokens.canonical(sql).replace("count ( * )", "1");
  }

  /** {@code reader} is the SQL of a view that reads the tracked source, or empty. */
  static Optional<String> of(
      Sources sources, TrackedInput tracked, InputCheckpoint seen, String reader) {
    Origin origin = tracked.source().origin();
    String sql =
        Stream.concat(
                Stream.of(reader, origin instanceof Origin.Query query ? query.sql() : ""),
                SchemaChanges.exprs(tracked))
            .collect(Collectors.joining("\n;\n"));
    String name =
        origin instanceof Origin.Table table ? table.name().toString() : tracked.source().name();
    for (PinnedInput part : sources.open(tracked.source()).parts()) {
      if (part instanceof PinnedFiles files
          && files.stamps().size() > 1
          && files.stamps().keySet().stream().anyMatch(Globs::looksLikeOne)) {
        return Optional.of("files that were read twice in " + name);
      }
      if (part instanceof PinnedTable pinned) {
        VersionedTable table = pinned.table();
        Version last =
            CheckpointedTables.marksIn(seen).stream()
                .flatMap(id -> table.find(id).stream())
                .findFirst()
                .orElseGet(table::version);
        Optional<String> found =
            Fallback.attempt(new Format1Misses(tracked, table, last, sql)::find)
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
    Optional<String> inHistory =
        tracked.join().isEmpty() ? table.missedByFormat1(last) : Optional.empty();
    if (inHistory.isPresent()) {
      return inHistory;
    }
    if (readsNested() && mayHaveReplacedRows()) {
      return Optional.of("a change inside a nested value of");
    }
    return reshaped() ? Optional.of("a change to the columns of") : Optional.empty();
  }

  /** Returns the commits up to the one that was seen, without the table's first. */
  private Stream<Commit> commits() {
    return table
        .history()
        .filter(commit -> !commit.version().isAfter(last) && commit.parent().isAfter(Version.NONE));
  }

  private boolean mayHaveReplacedRows() {
    return commits()
        .anyMatch(
            commit ->
                commit.changesRows()
                    && table.files().map(files -> files.removesFiles(commit)).orElse(true));
  }

  /** A field or an element of a nested column is a value of its own. */
  private boolean readsNested() {
    Set<String> nested =
        table.metadata().columns().stream()
            .filter(column -> column.type().startsWith("{"))
            .map(Format1Misses::nameOf)
            .collect(Collectors.toSet());
    return NESTING.matcher(sql).find()
        || SchemaChanges.exprs(tracked)
            .map(expr -> SqlTokens.canonical(expr).replaceAll("\\S+ [.\\[]", ""))
            .anyMatch(expr -> !Collections.disjoint(SqlTokens.names(expr), nested));
  }

  private boolean reshaped() {
    if (table.files().isEmpty()) {
      return takesColumnsByPlace()
          && commits().anyMatch(commit -> commit.kind() == Commit.Kind.ALTER_COLUMNS);
    }
    List<TableMetadata> schemas = table.files().get().metadataUpTo(last);
    return IntStream.range(1, schemas.size())
        .anyMatch(i -> matters(schemas.get(i - 1), schemas.get(i)));
  }

  private boolean matters(TableMetadata before, TableMetadata after) {
    // A retyped column of facts was noticed, unless only its collation or its padding changed.
    boolean retyped =
        (tracked.join().isPresent() || withoutTextRules(before).equals(withoutTextRules(after)))
            && after.columns().stream()
                .filter(
                    column ->
                        namesOf(before).contains(nameOf(column))
                            && !before.columns().contains(column))
                .anyMatch(column -> SqlTokens.names(sql).contains(nameOf(column)));
    if (retyped || tracked.join().isPresent() || namesOf(before).equals(namesOf(after))) {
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

  private static List<List<String>> withoutTextRules(TableMetadata table) {
    return table.columns().stream()
        .map(column -> List.of(column.name(), column.physical(), column.type()))
        .toList();
  }
}
