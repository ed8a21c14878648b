/* @cairn
name: mart.merged
materialization: {strategy: merge, unique_key: customer_id}
@cairn */
SELECT customer_id, channel FROM shop.customers
