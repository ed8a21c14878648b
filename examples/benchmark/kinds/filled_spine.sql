-- Revenue, with 0 for each period that has none.
CREATE TEMPORARY VIEW result AS
SELECT level, period, channel, region, coalesce(value, 0) AS value
FROM (SELECT explode(IF(day(period) = 1, array(0, 1, 2), array(0, 1))) AS level, period FROM calendar)
LEFT JOIN revenue USING (level, period);
