-- A small marketplace: 120 days of orders and page views, the same rows on every run.
-- "cairn demo" stores each query as the table named above it.

-- table: shop.customers
SELECT id AS customer_id,
       array('organic', 'ads', 'referral', 'organic')[int(pmod(hash(id, 'channel'), 4))] AS channel,
       array('NL', 'DE', 'FR', 'DE', 'ES')[int(pmod(hash(id, 'country'), 5))] AS country
FROM range(0, 2000, 1, 1);

-- table: shop.products
SELECT id AS product_id,
       array('books', 'garden', 'toys')[int(id % 3)] AS category
FROM range(0, 60, 1, 1);

-- table: shop.orders
SELECT id AS order_id,
       bigint(pmod(hash(id, 'customer'), 2000)) AS customer_id,
       bigint(pmod(hash(id, 'product'), 60)) AS product_id,
       cast(5 + pmod(hash(id, 'price'), 9500) / 100 AS decimal(10, 2)) AS price,
       pmod(hash(id, 'returned'), 12) = 0 AS is_returned,
       TIMESTAMP_NTZ '2025-01-01 00:00:00' + make_dt_interval(0, 0, 0, id * 432) AS ordered_at
FROM range(0, 24000, 1, 1);

-- table: shop.page_views
SELECT bigint(pmod(hash(id, 'viewer'), 2000)) AS customer_id,
       bigint(pmod(hash(id, 'page'), 60)) AS product_id,
       date_add(DATE '2025-01-01', int(id div 1500)) AS viewed_on
FROM range(0, 180000, 1, 1);
