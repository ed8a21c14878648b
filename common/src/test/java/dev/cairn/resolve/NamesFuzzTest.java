package dev.cairn.resolve;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import dev.cairn.error.UserError;
import dev.cairn.model.LocatedText;
import dev.cairn.model.MetricQuery;
import dev.cairn.model.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Damaged names and filters give a result or a located error. {@code -Dseed=N} tries others. */
class NamesFuzzTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int TRIES = Integer.getInteger("tries", 3_000);
  private static final Position PLACE = new Position("asked.yml", 7);
  private static final Pattern PIECE = Pattern.compile("[A-Za-z]+|__|.");

  private static final String DEFINITIONS =
      """
      semantic_models:
        - name: plays
          model: ref('plays')
          primary_entity: play
          defaults: {agg_time_dimension: day}
          entities: [{name: song, type: foreign}]
          dimensions: [{name: day, type: time, type_params: {time_granularity: day}}]
          measures: [{name: share, agg: sum, expr: heard / length, create_metric: true}]
        - name: songs
          model: ref('songs')
          entities: [{name: song, type: primary}]
          dimensions: [{name: genre, type: categorical}]
      metrics:
        - {name: gapless, type: simple, type_params: {measure: {name: share, join_to_timespine: true}}}
        - {name: before, type: derived, expr: gapless, input_metrics: [{name: gapless, offset_window: 1 month}]}
      """;

  private static final List<String> NAMES =
      List.of(
          "song__genre",
          "play__day__extract_dow",
          "-metric_time__month",
          "Metric('before').descending(True)",
          "TimeDimension('metric_time', 'week', date_part_name=None)",
          "{{- Dimension('genre', entity_path=['song']).grain('day') -}}");

  private static final List<String> FILTERS =
      List.of(
          "{{ TimeDimension('metric_time', 'day') }} BETWEEN '2020' AND '2021' AND song__genre = \"a\"",
          "NOT (metric_time > now() OR {{ Metric('share', group_by=['song']) }} / 2 < 1) -- why",
          "CASE WHEN metric_time IS NULL THEN FALSE WHEN `song` = 1 THEN NULL ELSE song[0] END",
          "if((metric_time__year > 1) IS TRUE, coalesce({{ Entity('song') }}, false), /* */ true)");

  private static final List<String> STRAY =
      List.of(
          "", "__", "{", "}}", "(", ")", "[", "]", "'", "\\", "%s", "$1", "\n", "\0", "İ", "😀");

  private final Resolver resolver =
      new Resolver(Definitions.read(List.of(new DefinitionFile("a.yml", DEFINITIONS)), "music"));
  private final Random random = new Random(SEED);

  @Test
  void damagedGroupBy() {
    fuzz(NAMES, name -> query(mentions("before"), name, List.of(), List.of()));
  }

  @Test
  void damagedGroupByWithoutMetrics() {
    fuzz(NAMES, name -> query(List.of(), name, List.of(), List.of()));
  }

  @Test
  void damagedMetricAndOrder() {
    fuzz(NAMES, name -> query(name, mentions("metric_time__month"), List.of(), List.of()));
    fuzz(NAMES, name -> query(mentions("before"), mentions("metric_time__month"), List.of(), name));
  }

  @Test
  void damagedFilter() {
    fuzz(FILTERS, sql -> query(mentions("before"), mentions("metric_time__month"), sql, List.of()));
  }

  private void fuzz(List<String> samples, Function<List<LocatedText>, MetricQuery> query) {
    for (int i = 0; i < TRIES; i++) {
      String text = damaged(samples);
      String which = "seed " + SEED + ": " + text;
      try {
        assertThat(resolver.question(query.apply(mentions(text)), TimeRange.OPEN)).isNotNull();
      } catch (UserError e) {
        assertThat(e.getMessage()).as(which).startsWith(PLACE + ": ");
      } catch (RuntimeException e) {
        throw new AssertionError(which, e);
      }
    }
  }

  private String damaged(List<String> samples) {
    List<String> pieces = pieces(pick(samples));
    for (int edits = 1 + random.nextInt(3); edits > 0 && !pieces.isEmpty(); edits--) {
      int at = random.nextInt(pieces.size());
      switch (random.nextInt(5)) {
        case 0 -> pieces.subList(at, at + 1 + random.nextInt(pieces.size() - at)).clear();
        case 1 -> pieces.set(at, pick(STRAY));
        case 2 -> pieces.set(at, pick(pieces(pick(samples))));
        case 3 -> pieces.add(at, " " + pick(pieces(pick(samples))) + " ");
        default ->
            pieces.set(at, Stream.generate(() -> pieces.get(at)).limit(3).collect(joining()));
      }
    }
    return String.join("", pieces);
  }

  private static List<String> pieces(String text) {
    return PIECE
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private String pick(List<String> texts) {
    return texts.get(random.nextInt(texts.size()));
  }

  private static List<LocatedText> mentions(String text) {
    return List.of(new LocatedText(text, PLACE));
  }

  private static MetricQuery query(
      List<LocatedText> metrics,
      List<LocatedText> groupBy,
      List<LocatedText> where,
      List<LocatedText> order) {
    return new MetricQuery(metrics, groupBy, where, order, Optional.empty());
  }
}
