/* @cairn
name: mart.templated
materialization: {strategy: delete+insert, incremental_key: dt, first_timestamp: 2025-01-02, partition_by: dt}
@cairn */
SELECT {{ ds }} AS dt, count(*) AS orders FROM shop.orders WHERE day BETWEEN date_sub({{ ds }}, 1) AND {{ ds }}
