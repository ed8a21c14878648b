-- What each customer spent on their last day with an order in the period.
CREATE TEMPORARY VIEW result AS
SELECT grouping(channel) AS level, day AS period, channel, region, sum(price) AS value
FROM orders
GROUP BY GROUPING SETS ((day, channel, region), (day))
UNION ALL
SELECT 2, month, NULL, NULL, sum(price)
FROM (SELECT month, day, price, max(day) OVER (PARTITION BY month, customer_id) AS last FROM orders)
WHERE day = last
GROUP BY month;
