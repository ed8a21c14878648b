/* @cairn
name: mart.named
materialization: {type: view}
@cairn */
SELECT * FROM shop.orders WHERE price > 10
