-- All revenue up to each day, and up to the end of each month.
CREATE TEMPORARY VIEW result AS
SELECT level, explode(sequence(period, until, make_interval(0, IF(level = 2, 1, 0), 0, IF(level = 2, 0, 1)))) AS period, channel, region, value
FROM (SELECT level, period, channel, region, sum(value) OVER days AS value,
             coalesce(date_sub(lead(period) OVER days, 1), DATE '2025-12-31') AS until
      FROM revenue
      WINDOW days AS (PARTITION BY level, channel, region ORDER BY period));
