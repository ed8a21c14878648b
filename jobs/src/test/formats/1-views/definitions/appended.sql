/* @cairn
name: mart.appended
materialization: {strategy: append, incremental_key: day}
@cairn */
SELECT order_id, day, price FROM shop.orders
