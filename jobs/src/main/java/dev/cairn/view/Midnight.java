package dev.cairn.view;

import dev.cairn.text.DayTemplate;
import dev.cairn.text.SqlTokens;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A timestamp that is compared with a template's date, which Spark takes for its midnight. */
final class Midnight {
  private static final String NAME = "(\\S+)";
  private static final String DAY =
      "(?:date |timestamp\\w* )?'(?:%s|%s)'(?! [-+])"
          .formatted(DayTemplate.SOME_START, DayTemplate.SOME_END);
  private static final List<Pattern> FORMS =
      Stream.of(
              NAME + " (?:< =|=|>|< = >) " + DAY,
              DAY + " (?:> =|=|<|< = >) (?:\\S+ \\. )*" + NAME,
              NAME + " between (?:(?! and ).)+ and " + DAY)
          .map(Pattern::compile)
          .toList();

  private Midnight() {}

  static String mistake(String value) {
    return ("%1$s has a time of day and is compared with a template's date, which means its midnight and not the whole"
            + " day. Write date(%1$s), or use {{ start_datetime }} and {{ end_datetime }}.")
        .formatted(value);
  }

  /** Finds one among the words of a query, for Spark Connect, which shows no plan. */
  static Optional<String> mistake(ViewQuery query) {
    Set<String> timestamps =
        query.tables().stream()
            .flatMap(table -> Arrays.stream(query.schemaOf(table).fields()))
            .filter(field -> DayForm.of(field.dataType()).equals(Optional.of(DayForm.TIMESTAMP)))
            .map(field -> field.name().toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet());
    String words = SqlTokens.canonical(query.view().sql().sample());
    return FORMS.stream()
        .flatMap(form -> form.matcher(words).results())
        .map(found -> found.group(1))
        .filter(timestamps::contains)
        .findFirst()
        .map(Midnight::mistake);
  }
}
