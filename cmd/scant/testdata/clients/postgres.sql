CREATE TABLE orders AS
SELECT i::bigint AS id, 1 + i % 3 AS customer_id, 'item ' || i AS item, (i * 1.25)::numeric(10, 2) AS amount,
       DATE '2024-01-01' + i % 100 AS placed
FROM generate_series(1, 5000) i;

CREATE TABLE every_type AS
SELECT true AS b, 2::int2 AS small, 4 AS i, 8::int8 AS big, 0.5::float4 AS r, 0.1::float8 AS d, 12.345::numeric(12, 3) AS n,
       'héllo'::text AS t, '\x00ff'::bytea AS raw, DATE '2024-02-29' AS day, TIME '01:02:03.5' AS clock,
       TIMESTAMP '2024-02-29 01:02:03.25' AS ts, TIMESTAMPTZ '2024-02-29 01:02:03+00' AS tz, ARRAY[1, NULL, 3] AS ints;

-- Its name is also the SQLite source's, which comes later on the search path.
CREATE TABLE notes AS SELECT 'from pg' AS note;

CREATE SCHEMA sales;
CREATE TABLE sales."Odd ""Table""" AS SELECT 7 AS "Mixed Case", 'x' AS "select";
CREATE TABLE sales.a_b AS SELECT 1 AS underscore;
CREATE TABLE sales.axb AS SELECT 2 AS letter;
CREATE VIEW sales.stuck AS SELECT pg_sleep(3600)::text AS never;

-- The server refuses to read it, so the catalog must not list it.
CREATE TABLE pg_private (secret text);
