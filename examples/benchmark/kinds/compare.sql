-- Fails unless Cairn's tables of the metric KIND and the hand-written ones hold the same values.
SET spark.sql.session.timeZone = UTC;

SELECT raise_error('Rows differ at ' || period)
FROM (SELECT 1 AS side, 0 AS level, metric_time__${env:GRAIN} AS period, customer__channel, customer__region, `${env:KIND}` AS value
      FROM delta.`${env:WORK}/cairn/${env:KIND}`
      UNION ALL
      SELECT 1, 1, metric_time__day, NULL, NULL, `${env:KIND}` FROM delta.`${env:WORK}/cairn/${env:KIND}__by_metric_time__day`
      UNION ALL
      SELECT 1, 2, metric_time__month, NULL, NULL, `${env:KIND}` FROM delta.`${env:WORK}/cairn/${env:KIND}__by_metric_time__month`
      UNION ALL
      SELECT -1, level, period, channel, region, value
      FROM (TABLE delta.`${env:WORK}/baseline/wide` UNION ALL TABLE delta.`${env:WORK}/baseline/daily`
            UNION ALL TABLE delta.`${env:WORK}/baseline/monthly`))
WHERE value IS NOT NULL
GROUP BY level, period, customer__channel, customer__region, value
HAVING sum(side) != 0;
