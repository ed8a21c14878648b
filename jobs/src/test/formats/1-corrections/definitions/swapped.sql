/* @cairn
name: mart.swapped
materialization: {strategy: delete+insert, incremental_key: day}
@cairn */
SELECT day, sum(flow.inward) AS inward, sum(flow.outward) AS outward FROM dairy.pipes GROUP BY day
