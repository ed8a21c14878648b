/* @cairn
name: mart.replaced
materialization: {type: table}
@cairn */
SELECT channel, count(*) AS customers FROM shop.customers GROUP BY channel
