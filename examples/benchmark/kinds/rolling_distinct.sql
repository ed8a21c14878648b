-- The buyers of the 30 days up to each day, and up to the end of each month. A customer has one channel and region, so the
-- counts of those add up.
CACHE TABLE wide AS
SELECT period, channel, region, count(DISTINCT customer_id) AS value
FROM (SELECT explode(sequence(day, least(date_add(day, 29), DATE '2025-12-31'))) AS period, channel, region, customer_id
      FROM (SELECT DISTINCT day, channel, region, customer_id FROM orders))
GROUP BY period, channel, region;

CREATE TEMPORARY VIEW result AS
SELECT 0 AS level, * FROM wide
UNION ALL
SELECT 1, period, NULL, NULL, sum(value) FROM wide GROUP BY period
UNION ALL
SELECT 2, trunc(period, 'MM'), NULL, NULL, sum(value) FROM wide WHERE period = last_day(period) GROUP BY period;
