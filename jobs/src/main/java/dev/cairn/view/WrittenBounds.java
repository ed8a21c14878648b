package dev.cairn.view;

import dev.cairn.text.DayTemplate;
import dev.cairn.text.SqlTokens;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;

/**
 * Finds the plain forms of what {@link TemplateBounds} finds, among the words of a query. Spark
 * Connect shows no plan.
 */
final class WrittenBounds {
  private static final String NAME = "(\\S+)";
  private static final String QUALIFIER = "(?:\\S+ \\. )*";
  private static final String START = day(DayTemplate.SOME_START);
  private static final String END = day(DayTemplate.SOME_END);
  private static final String DAY = "(?:" + START + "|" + END + ")";
  private static final String TIME =
      "'(?:%s|%s)T[^']*'".formatted(DayTemplate.SOME_START, DayTemplate.SOME_END);

  /** A column, or a function of one. */
  private static final String VALUE =
      "(?<!\\S)(?<![-+] )((?:\\w+ \\( )?" + QUALIFIER + "\\S+(?: \\))?)";

  private static final List<Pattern> MIDNIGHTS =
      patterns(
          NAME + " (?:< =|=|>|< = >) " + DAY,
          DAY + " (?:> =|=|<|< = >) " + QUALIFIER + NAME,
          NAME + " between (?:(?! and ).)+ and " + DAY,
          NAME + " in \\( " + DAY);
  private static final List<Pattern> TEXT_TIMES =
      patterns(
          NAME + " (?:[<>](?: =)?|=|between) " + TIME,
          "(?<!timestamp )" + TIME + " (?:[<>](?: =)?|=) " + QUALIFIER + NAME);
  private static final List<Pattern> GAPS =
      patterns(
          VALUE + " >(?: =)? " + START + " and \\1 < " + END,
          VALUE + " < " + END + " and \\1 >(?: =)? " + START,
          VALUE + " > " + START + " and \\1 < = " + END,
          VALUE + " < = " + END + " and \\1 > " + START);

  private WrittenBounds() {}

  /** Returns what is wrong with the first such condition. */
  static Optional<String> mistake(ViewQuery query) {
    String words = SqlTokens.canonical(query.view().sql().sample());
    Set<String> timestamps =
        columns(query, type -> DayForm.of(type).equals(Optional.of(DayForm.TIMESTAMP)));
    Set<String> texts = columns(query, StringType.class::isInstance);
    return Stream.of(
            values(MIDNIGHTS, words).filter(timestamps::contains).map(TemplateBounds::midnight),
            values(TEXT_TIMES, words).filter(texts::contains).map(TemplateBounds::textTime),
            values(GAPS, words)
                .flatMap(
                    value ->
                        TemplateBounds.runsInBatches(query)
                            ? Stream.of(TemplateBounds.gap(value.replace(" ", "")))
                            : Stream.empty()))
        .flatMap(mistakes -> mistakes)
        .findFirst();
  }

  private static Set<String> columns(ViewQuery query, Predicate<DataType> wanted) {
    return query.tables().stream()
        .flatMap(table -> Arrays.stream(query.schemaOf(table).fields()))
        .filter(field -> wanted.test(field.dataType()))
        .map(field -> field.name().toLowerCase(Locale.ROOT))
        .collect(Collectors.toSet());
  }

  private static Stream<String> values(List<Pattern> forms, String words) {
    return forms.stream()
        .flatMap(form -> form.matcher(words).results())
        .map(found -> found.group(1));
  }

  /** Matches a template's date that nothing is added to, with dashes or without. */
  private static String day(LocalDate day) {
    return "(?:date |timestamp\\w* )?(?:'%1$s'|'%2$s'|%2$s)(?! [-+])"
        .formatted(day, day.toString().replace("-", ""));
  }

  private static List<Pattern> patterns(String... forms) {
    return Stream.of(forms).map(Pattern::compile).toList();
  }
}
