-- The year 2025 of a shop, with ROWS facts: half orders, half page views. A few customers and
-- products account for most of them. The rows are the same on every run.
CREATE OR REPLACE TEMPORARY VIEW events AS
SELECT id,
       bigint(${env:ROWS} / 40 * pow(abs(hash(id, 'who')) / 2147483648, 2.5)) AS customer_id,
       bigint(80000 * pow(abs(hash(id, 'what')) / 2147483648, 2)) AS product_id,
       date_add(DATE '2025-01-01', int(id * 365 div ${env:ROWS})) AS day
FROM range(0, ${env:ROWS}, 1, 365);

CREATE TABLE delta.`${env:WORK}/shop/orders` USING delta PARTITIONED BY (day) AS
SELECT id AS order_id, customer_id, product_id,
       cast(exp(pmod(hash(id, 'price'), 700000) / 100000) + 3 AS decimal(10, 2)) AS price,
       pmod(hash(id, 'back'), 14) = 0 AS is_returned, day
FROM events WHERE id % 2 = 0;

CREATE TABLE delta.`${env:WORK}/shop/page_views` USING delta PARTITIONED BY (day) AS
SELECT id AS view_id, customer_id, product_id, day FROM events WHERE id % 2 = 1;

CREATE TABLE delta.`${env:WORK}/shop/customers` USING delta AS
SELECT id AS customer_id,
       nullif(concat('channel ', pmod(hash(id, 'channel'), 6)), 'channel 0') AS channel,
       concat('region ', int(sqrt(pmod(hash(id, 'region'), 576)))) AS region
FROM range(0, ${env:ROWS} div 40 + 1, 1, 2);

CREATE TABLE delta.`${env:WORK}/shop/products` USING delta AS
SELECT id AS product_id, concat('category ', pmod(hash(id, 'category'), 5)) AS category
FROM range(0, 80001, 1, 1);
