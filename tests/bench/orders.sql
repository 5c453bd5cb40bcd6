-- SPDX-License-Identifier: LGPL-2.1-or-later
-- Fills two tables, then indexes, updates, joins and sorts them.
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, town INTEGER);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, cents INTEGER);
WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 20000)
INSERT INTO orders SELECT n, 1 + n * 7919 % 2000, n * 48271 % 10007 FROM numbers;
INSERT INTO customers SELECT id, printf('customer %x', id * 2654435761 % 1000003), id % 97
FROM orders WHERE id <= 2000;
CREATE INDEX orders_by_customer ON orders (customer, cents);
UPDATE orders SET cents = cents + 100 WHERE id % 3 = 0;
SELECT town, count(*), sum(cents) FROM orders JOIN customers ON customers.id = customer
GROUP BY town ORDER BY 3 DESC LIMIT 5;
SELECT name, max(cents) FROM customers JOIN orders ON customers.id = customer
WHERE name LIKE '%a%' GROUP BY name ORDER BY 2 DESC, 1 LIMIT 5;
