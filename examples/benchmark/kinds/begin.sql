-- What comes before each kind's SQL, which has to give the view "result".
SET spark.sql.autoBroadcastJoinThreshold = 200m;
SET spark.sql.objectHashAggregate.sortBased.fallbackThreshold = 500000;
SET spark.sql.shuffle.partitions = 16;
SET spark.sql.session.timeZone = UTC;

CREATE TEMPORARY VIEW customers AS TABLE delta.`${env:WORK}/shop/customers`;

CREATE TEMPORARY VIEW orders AS
SELECT *, trunc(day, 'MM') AS month FROM delta.`${env:WORK}/shop/orders` LEFT JOIN customers USING (customer_id);

CREATE TEMPORARY VIEW calendar AS SELECT explode(sequence(DATE '2025-01-01', DATE '2025-12-31')) AS period;

-- Level 0 is the wide table, 1 is by day and 2 is by month.
CREATE TEMPORARY VIEW revenue AS
SELECT grouping(channel) + grouping(day) AS level, coalesce(day, month) AS period, channel, region, sum(price) AS value
FROM orders
GROUP BY GROUPING SETS ((day, channel, region), (day), (month));
