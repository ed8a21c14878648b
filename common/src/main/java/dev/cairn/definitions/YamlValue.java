package dev.cairn.definitions;

import dev.cairn.model.LocatedText;
import dev.cairn.model.Offset;
import dev.cairn.model.Position;
import dev.cairn.model.TableName;
import dev.cairn.text.Spelling;
import dev.cairn.time.Grain;
import dev.cairn.time.Span;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A value of a definition file, read as the type that its key calls for. A value of another type is
 * reported and read as absent, so reading always goes on to the next mistake.
 */
final class YamlValue {
  private static final Pattern NAME = Pattern.compile("(?!.*__)[\\p{L}\\p{N}_]*[\\p{L}\\p{N}]");
  private static final Pattern SPAN = Pattern.compile("(\\d{1,9})\\s*(\\p{L}\\w*)");

  private final String key;
  private final YamlNode node;
  private final DefinitionProblems problems;
  private final boolean handWritten;
  private final Set<String> misspelled = new HashSet<>();

  /**
   * Reads a whole document.
   *
   * @param handWritten whether unknown keys and Jinja are mistakes, as they are not in what dbt
   *     wrote
   */
  YamlValue(YamlNode node, DefinitionProblems problems, boolean handWritten) {
    this("document", node, problems, handWritten);
  }

  private YamlValue(String key, YamlNode node, DefinitionProblems problems, boolean handWritten) {
    this.key = key;
    this.node = node;
    this.problems = problems;
    this.handWritten = handWritten;
  }

  String key() {
    return key;
  }

  Position position() {
    return node.position();
  }

  boolean present() {
    return !(node instanceof YamlNode.Absent);
  }

  boolean isMapping() {
    return node instanceof YamlNode.Mapping;
  }

  void report(String message) {
    problems.add(position(), message);
  }

  /** Reports the keys that {@code shape} does not have and those that repeat, and returns this. */
  YamlValue as(AllowedKeys shape) {
    if (present() && !isMapping()) {
      report("'%s' must be a mapping of keys to values.".formatted(key));
    }
    List<String> known = shape.keys();
    Set<String> seen = new HashSet<>();
    for (YamlNode.Entry entry : entries()) {
      String name = entry.key().toLowerCase(Locale.ROOT);
      if (!seen.add(name)) {
        problems.add(
            entry.position(), "The key '%s' appears twice. Remove one.".formatted(entry.key()));
      } else if (handWritten && !known.contains(name)) {
        String hint = Spelling.hint(name, known);
        known.stream().filter(other -> hint.contains("'" + other + "'")).forEach(misspelled::add);
        problems.add(
            entry.position(),
            "Unknown key '%s' in '%s'.%s"
                .formatted(
                    withoutValue(entry.key()),
                    key,
                    hint.isEmpty() ? " Its keys are " + String.join(", ", known) + "." : hint));
      }
    }
    return this;
  }

  /** Returns the value of the first of these keys that has one. They mean the same. */
  YamlValue get(String... keys) {
    List<YamlValue> found = new ArrayList<>();
    for (String wanted : keys) {
      entries().stream()
          .filter(
              entry ->
                  entry.key().equalsIgnoreCase(wanted)
                      && !(entry.value() instanceof YamlNode.Absent))
          .findFirst()
          .ifPresent(entry -> found.add(child(wanted, entry.value())));
    }
    if (found.size() > 1 && handWritten) {
      found
          .get(1)
          .report(
              "Give either '%s' or '%s', not both.".formatted(found.get(0).key, found.get(1).key));
    }
    return found.isEmpty() ? child(keys[0], new YamlNode.Absent(position())) : found.get(0);
  }

  /** Like {@link #get}, and reports a missing key. */
  YamlValue need(String... keys) {
    YamlValue value = get(keys);
    if (!value.present() && isMapping() && Arrays.stream(keys).noneMatch(misspelled::contains)) {
      report("'%s' needs the key '%s'.".formatted(key, String.join("' or '", keys)));
    }
    return value;
  }

  /** Returns this value if it is there, or else the other. */
  YamlValue or(YamlValue other) {
    return present() ? this : other;
  }

  /** Returns the same value, whose mistakes go unreported. */
  YamlValue quiet() {
    return new YamlValue(key, node, new DefinitionProblems(), handWritten);
  }

  /** Returns a value that is not there. */
  YamlValue absent() {
    return child(key, new YamlNode.Absent(position()));
  }

  /** Returns this mapping with a key set, unless the value is absent. */
  YamlValue with(String name, YamlValue value) {
    if (!value.present() || (present() && !isMapping())) {
      return this;
    }
    List<YamlNode.Entry> entries = new ArrayList<>(entries());
    IntStream.range(0, entries.size())
        .filter(i -> entries.get(i).key().equalsIgnoreCase(name))
        .findFirst()
        .ifPresent(entries::remove);
    entries.add(0, new YamlNode.Entry(name, value.position(), value.node));
    return child(key, new YamlNode.Mapping(entries, position()));
  }

  /** Returns this mapping with only the keys that pass. */
  YamlValue keeping(Predicate<String> keys) {
    return isMapping()
        ? child(
            key,
            new YamlNode.Mapping(
                entries().stream().filter(entry -> keys.test(entry.key())).toList(), position()))
        : this;
  }

  /** Returns every value of a mapping, each with its key as written. */
  List<YamlValue> values() {
    return entries().stream().map(entry -> child(entry.key(), entry.value())).toList();
  }

  /** Returns the items of a list. A single value counts as a list of one. */
  List<YamlValue> items() {
    List<YamlNode> items = node instanceof YamlNode.Sequence list ? list.items() : List.of(node);
    return items.stream().map(item -> child(key, item)).filter(YamlValue::present).toList();
  }

  /** Reads each item, and leaves out those that cannot be read. */
  <T> List<T> each(Function<YamlValue, Optional<T>> read) {
    return items().stream().map(read).flatMap(Optional::stream).toList();
  }

  /**
   * Returns a scalar exactly as written. Every value passes here, so none is read with its Jinja.
   */
  Optional<String> verbatim() {
    if (node instanceof YamlNode.Scalar scalar) {
      JinjaRule rule = JinjaRule.of(key, handWritten);
      Optional<String> refusal = rule.refusal(key, scalar.text());
      refusal.ifPresent(this::report);
      // Refused SQL is passed on, or its reader would also report it as missing.
      return Optional.of(scalar.text()).filter(text -> refusal.isEmpty() || rule == JinjaRule.SQL);
    }
    return present() ? invalid("must be a single value") : Optional.empty();
  }

  /** Returns a scalar that is not blank, without the space around it. */
  Optional<String> text() {
    return verbatim().map(String::strip).filter(text -> !text.isEmpty());
  }

  Optional<LocatedText> mention() {
    return text().map(text -> new LocatedText(text, position()));
  }

  /** Returns a name that refers to something, in lower case. */
  Optional<LocatedText> reference() {
    return text().map(text -> new LocatedText(text.toLowerCase(Locale.ROOT), position()));
  }

  /** Like {@link #reference}, as text that is empty if there is none. */
  String word() {
    return reference().map(LocatedText::text).orElse("");
  }

  /** Returns a name that is being given to something, in lower case. */
  Optional<String> name() {
    Optional<String> name = verbatim().map(text -> text.strip().toLowerCase(Locale.ROOT));
    if (name.isPresent()
        && (name.get().length() > DefinitionLimits.NAME_LENGTH
            || !NAME.matcher(name.get()).matches())) {
      report(
          "'%s' cannot be a name. Use up to %d letters, digits and single underscores, and end with a letter or digit."
              .formatted(name.get(), DefinitionLimits.NAME_LENGTH));
      return Optional.empty();
    }
    return name;
  }

  boolean flag() {
    return flag(/* ifAbsent= */ false);
  }

  boolean flag(boolean ifAbsent) {
    return text()
        .flatMap(
            text ->
                switch (text.toLowerCase(Locale.ROOT)) {
                  case "true", "yes", "on" -> Optional.of(true);
                  case "false", "no", "off" -> Optional.of(false);
                  default -> this.<Boolean>invalid("must be true or false, not '" + text + "'");
                })
        .orElse(ifAbsent);
  }

  Optional<BigDecimal> number() {
    return text()
        .flatMap(
            text ->
                text.matches("[-+]?(\\d{1,30}(\\.\\d{0,30})?|\\.\\d{1,30})")
                    ? Optional.of(new BigDecimal(text))
                    : invalid("must be a number, not '" + text + "'"));
  }

  /** Returns one of the keywords, in lower case. */
  Optional<String> keyword(String... keywords) {
    List<String> known = List.of(keywords);
    Optional<String> word = reference().map(LocatedText::text);
    if (word.isEmpty() || known.contains(word.get())) {
      return word;
    }
    String hint = Spelling.hint(word.get(), known);
    report(
        "Unknown %s '%s'.%s"
            .formatted(
                key,
                word.get(),
                hint.isEmpty() ? " Use one of " + String.join(", ", known) + "." : hint));
    return Optional.empty();
  }

  Optional<Grain> grain() {
    return keyword(Grain.standards().stream().map(Grain::label).toArray(String[]::new))
        .flatMap(Grain::named);
  }

  <E extends Enum<E>> Optional<E> keyword(Class<E> type) {
    return keyword(
            Arrays.stream(type.getEnumConstants())
                .map(constant -> constant.name().toLowerCase(Locale.ROOT))
                .toArray(String[]::new))
        .map(word -> Enum.valueOf(type, word.toUpperCase(Locale.ROOT)));
  }

  /** Returns a length of time whose unit may be a custom grain. */
  Optional<Offset> offset() {
    Optional<String> written =
        isMapping()
            ? as(AllowedKeys.WINDOW)
                .need("count")
                .text()
                .map(count -> count + " " + need("granularity").text().orElse(""))
            : text();
    if (written.isEmpty()) {
      return Optional.empty();
    }
    Matcher span = SPAN.matcher(written.get().toLowerCase(Locale.ROOT));
    if (!span.matches() || Integer.parseInt(span.group(1)) > DefinitionLimits.SPAN) {
      return invalid(
          "must be a count up to %d and a unit, such as '7 days', not '%s'"
              .formatted(DefinitionLimits.SPAN, written.get()));
    }
    int count = Integer.parseInt(span.group(1));
    return Optional.of(
        Grain.named(span.group(2).replaceFirst("s$", ""))
            .<Offset>map(unit -> new Offset.By(new Span(count, unit)))
            .orElse(new Offset.Custom(count, span.group(2))));
  }

  Optional<Span> span() {
    Offset offset = offset().orElse(null);
    if (offset instanceof Offset.Custom custom) {
      List<String> units = Grain.standards().stream().map(grain -> grain.label() + "s").toList();
      report(
          "Unknown unit '%s' in '%s'.%s"
              .formatted(custom.grain(), key, Spelling.hint(custom.grain(), units)));
    }
    return offset instanceof Offset.By by ? Optional.of(by.length()) : Optional.empty();
  }

  /** Like {@link #span}, and refuses a length of zero. */
  Optional<Span> positiveSpan() {
    return span()
        .flatMap(
            span -> span.count() > 0 ? Optional.of(span) : invalid("must be longer than zero"));
  }

  Optional<TableName> tableName() {
    return text()
        .flatMap(
            text ->
                TableName.parse(text)
                    .or(
                        () ->
                            invalid(
                                "must read 'schema.table' or 'catalog.schema.table', not '"
                                    + text
                                    + "'")));
  }

  /** Reports that the value {@code mustBe} something else, and returns nothing. */
  <T> Optional<T> invalid(String mustBe) {
    report("'%s' %s.".formatted(key, mustBe));
    return Optional.empty();
  }

  /** A comma in an unquoted URL makes a key of what follows it, which may be a password. */
  private static String withoutValue(String key) {
    return key.replaceFirst("=.*", "=...");
  }

  private List<YamlNode.Entry> entries() {
    return node instanceof YamlNode.Mapping mapping ? mapping.entries() : List.of();
  }

  private YamlValue child(String name, YamlNode value) {
    return new YamlValue(name, value, problems, handWritten);
  }
}
