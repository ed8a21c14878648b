/* @cairn
name: mart.by_key
materialization: {strategy: delete+insert, incremental_key: customer_id}
@cairn */
SELECT customer_id, sum(price) AS spend FROM shop.orders GROUP BY customer_id
