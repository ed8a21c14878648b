package dev.cairn.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.resolve.ResolvedQuery;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A revision costs its tables a rebuild, so only metrics whose hash falls short have one. */
class RevisionTest {
  @ParameterizedTest(name = "{0} by {1} where {2}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          two_in_one,lately,of_regulars,nested,fares_7d,lately_7d,fares_ever | metric_time | |
          day_ago,month_ago,ratio_ago,twice_ago,on_first,bikes_ago | metric_time | |
          day_ago,month_ago,year_ago,window_ago,gapless | metric_time__month,dock__size | metric_time__year > '2020' |
          day_ago,month_ago,year_ago,ratio_ago | metric_time__quarter | | month_ago
          day_ago,month_ago,ratio_ago | metric_time__week | | month_ago,ratio_ago
          fares,month_ago,gapless | metric_time__month | metric_time__year > '2020' AND dock__size = 1 | month_ago,gapless
          fares,month_ago,gapless | metric_time__month | metric_time__day > '2020' | month_ago
          filled,gapless,net | metric_time | | net
          activation | metric_time | dock__size = 1 |
          activation,rides | metric_time,dock | | activation
          """)
  void onlyMetricsThatDependOnMoreThanTheirHashHaveARevision(
      String metrics, String groupBy, @Nullable String where, @Nullable String revised)
      throws IOException {
    ResolvedQuery query =
        StoredHashesTest.design("dbt.yml", metrics, groupBy, where).wide().query();

    assertThat(
            query.metrics().stream()
                .map(ResolvedQuery.MetricColumn::name)
                .filter(name -> !query.revision(name).isEmpty()))
        .containsExactly(revised == null ? new String[0] : revised.split(",", -1));
  }
}
