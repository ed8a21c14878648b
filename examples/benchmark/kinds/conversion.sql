-- Orders, on the day of their customer's latest page view in the week before.
CREATE TEMPORARY VIEW result AS
SELECT grouping(channel) + grouping(seen) AS level, coalesce(seen, month) AS period, channel, region, count(*) AS value
FROM (SELECT *, max(IF(bought, NULL, day)) OVER (PARTITION BY customer_id ORDER BY day) AS seen, trunc(seen, 'MM') AS month
      FROM (SELECT customer_id, day, TRUE AS bought FROM orders
            UNION ALL
            SELECT customer_id, day, FALSE FROM delta.`${env:WORK}/shop/page_views`))
LEFT JOIN customers USING (customer_id)
WHERE bought AND seen > date_sub(day, 7)
GROUP BY GROUPING SETS ((seen, channel, region), (seen), (month));
