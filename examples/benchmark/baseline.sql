-- The same three tables from FIRST_DAY on, as a careful engineer would write them: one scan of
-- each source, broadcast dimensions and grouping sets. It finds no late data and takes no lock.
SET spark.sql.autoBroadcastJoinThreshold = 200m;
SET spark.sql.objectHashAggregate.sortBased.fallbackThreshold = 500000;
SET spark.sql.shuffle.partitions = ${env:PARTITIONS};

CACHE TABLE grouped AS
SELECT day, month, channel, region, category, grouping(day) AS monthly, grouping(channel) AS coarse,
       nullif(count(order_id), 0) AS orders, sum(price) AS revenue, avg(price) AS average_price,
       max(price) AS top_price, median(price) AS median_price,
       IF(count(order_id) > 0, size(collect_set(IF(order_id IS NULL, NULL, customer_id))), NULL) AS buyers,
       try_divide(count_if(is_returned), count(order_id)) AS return_rate,
       nullif(count_if(order_id IS NULL), 0) AS views,
       nullif(size(collect_set(IF(order_id IS NULL, customer_id, NULL))), 0) AS viewers
FROM (
  SELECT *, trunc(day, 'MM') AS month
  FROM (SELECT order_id, customer_id, product_id, price, is_returned, day FROM delta.`${env:WORK}/shop/orders`
        UNION ALL
        SELECT NULL, customer_id, product_id, NULL, NULL, day FROM delta.`${env:WORK}/shop/page_views`)
  LEFT JOIN delta.`${env:WORK}/shop/customers` USING (customer_id)
  LEFT JOIN delta.`${env:WORK}/shop/products` USING (product_id)
  WHERE day >= trunc(DATE '${env:FIRST_DAY}', 'MM'))
GROUP BY GROUPING SETS ((day, channel, region, category), (day), (month, category));

CREATE OR REPLACE TABLE delta.`${env:WORK}/baseline/wide` USING delta AS
SELECT * FROM grouped WHERE coarse = 0 AND day >= '${env:FIRST_DAY}';

CREATE OR REPLACE TABLE delta.`${env:WORK}/baseline/daily` USING delta AS
SELECT * FROM grouped WHERE coarse = 1 AND day >= '${env:FIRST_DAY}';

CREATE OR REPLACE TABLE delta.`${env:WORK}/baseline/monthly` USING delta AS
SELECT * FROM grouped WHERE monthly = 1;
