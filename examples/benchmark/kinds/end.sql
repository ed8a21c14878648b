-- What comes after each kind's SQL: the three tables.
CACHE TABLE result;
CREATE OR REPLACE TABLE delta.`${env:WORK}/baseline/wide` USING delta AS SELECT * FROM result WHERE level = 0;
CREATE OR REPLACE TABLE delta.`${env:WORK}/baseline/daily` USING delta AS SELECT * FROM result WHERE level = 1;
CREATE OR REPLACE TABLE delta.`${env:WORK}/baseline/monthly` USING delta AS SELECT * FROM result WHERE level = 2;
