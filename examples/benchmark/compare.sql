-- Fails unless Cairn's tables and the baseline's hold the same rows.
CREATE OR REPLACE TEMPORARY VIEW both_sides AS
SELECT 1 AS side, string(metric_time) || concat_ws(',', customer__channel, customer__region, product__category) AS key,
       orders, revenue, average_price, top_price, median_price, buyers, return_rate, views, viewers
FROM delta.`${env:WORK}/cairn/sales`
UNION ALL
SELECT 1, string(metric_time), orders, revenue, average_price, top_price, median_price, buyers, return_rate, views, viewers
FROM delta.`${env:WORK}/cairn/sales__by_metric_time`
UNION ALL
SELECT 1, string(metric_time__month) || product__category,
       orders, revenue, average_price, top_price, median_price, buyers, return_rate, views, viewers
FROM delta.`${env:WORK}/cairn/sales__by_metric_time__month_product__category`
UNION ALL
SELECT -1, string(coalesce(day, month)) || concat_ws(',', channel, region, category),
       orders, revenue, average_price, top_price, median_price, buyers, return_rate, views, viewers
FROM (TABLE delta.`${env:WORK}/baseline/wide` UNION ALL TABLE delta.`${env:WORK}/baseline/daily`
      UNION ALL TABLE delta.`${env:WORK}/baseline/monthly`);

-- Spark rounds a narrow decimal's average through floating point, so its last digit may differ.
SELECT raise_error('Rows differ at ' || key)
FROM both_sides
GROUP BY key, orders, revenue, top_price, median_price, buyers, return_rate, views, viewers
HAVING sum(side) != 0 OR abs(sum(side * average_price)) > 0.000001;
