/* @cairn
name: mart.by_day
materialization: {strategy: delete+insert, incremental_key: day, destinations: [{location: FAST_CACHE}]}
@cairn */
SELECT day, channel, sum(price) AS spend FROM shop.orders LEFT JOIN shop.customers USING (customer_id) GROUP BY day, channel
