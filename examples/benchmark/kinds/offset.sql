-- Revenue, less that of a month before.
CACHE TABLE revenue;

CREATE TEMPORARY VIEW result AS
SELECT now.level, now.period, now.channel, now.region, now.value - before.value AS value
FROM revenue now
LEFT JOIN revenue before
  ON before.level = now.level AND before.period = add_months(now.period, -1)
  AND before.channel <=> now.channel AND before.region <=> now.region;
