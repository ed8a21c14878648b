/* @cairn
name: mart.readings
materialization: {strategy: delete+insert, incremental_key: at, first_timestamp: 2025-01-01}
@cairn */
SELECT at, litres FROM dairy.tanks WHERE at BETWEEN {{ start_date }} AND {{ end_date }}
