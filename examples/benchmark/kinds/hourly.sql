-- Distinct buyers, with the wide table by the hour.
CREATE TEMPORARY VIEW result AS
SELECT 1 + grouping(hour) - grouping(month) AS level, coalesce(hour, day, month) AS period, channel, region,
       size(collect_set(customer_id)) AS value
FROM (SELECT *, date_trunc('HOUR', timestamp_seconds(unix_date(day) * 86400L + pmod(hash(order_id), 86400))) AS hour FROM orders)
GROUP BY GROUPING SETS ((hour, channel, region), (day), (month));
