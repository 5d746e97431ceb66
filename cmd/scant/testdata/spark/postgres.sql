CREATE TABLE orders (id bigint PRIMARY KEY, customer_id integer, item text, amount numeric(10, 2));
INSERT INTO orders SELECT i, i % 3, 'item ' || i, i * 1.25 FROM generate_series(1, 20000) i;
CREATE TABLE customers AS SELECT i AS id, 'customer ' || i AS name FROM generate_series(0, 2) i;

CREATE TYPE mood AS ENUM ('sad', 'fine');
CREATE TABLE every_type AS
SELECT true AS b, 2::int2 AS small, 4 AS i, 8::int8 AS big, 0.5::float4 AS r, 'NaN'::float8 AS d, 12.345::numeric(12, 3) AS n,
       'héllo'::text AS t, '\x00ff'::bytea AS raw, DATE '1500-02-28' AS day, TIME '24:00:00' AS clock,
       TIMESTAMP '1969-02-28 01:02:03.25' AS ts, TIMESTAMPTZ '2024-02-29 01:02:03+05' AS tz, ARRAY[1, NULL, 3] AS ints,
       gen_random_uuid() AS id, '{"a": [1]}'::jsonb AS doc, 'fine'::mood AS mood;
INSERT INTO every_type DEFAULT VALUES;

CREATE VIEW stuck AS SELECT pg_sleep(3600)::text AS never;
CREATE VIEW sleepers AS SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database();
ANALYZE;
