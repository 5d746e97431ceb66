import os
from pathlib import Path

import psycopg
import pytest
from psycopg import Connection, errors, sql

TABLES = """SELECT table_schema, table_name FROM information_schema.tables
    WHERE table_schema NOT IN ('pg_catalog', 'information_schema') ORDER BY 1, 2"""

TYPES = """SELECT attname, atttypid, attnum FROM pg_attribute
    WHERE attrelid = %s::regclass AND attnum > 0 ORDER BY attnum"""


def test_every_listed_name_works_and_has_the_types_of_its_results(
    conn: Connection, notices: list[str]
) -> None:
    tables = conn.execute(TABLES).fetchall()
    assert {schema for schema, _ in tables} == {"pg", "pg.sales", "shop", "py", "public"}
    assert len(notices) == 1
    assert notices[0].startswith("the tables of down are not listed")
    for schema, table in tables:
        name = sql.Identifier(schema, table)
        found = conn.execute(sql.SQL("FROM {} LIMIT 0").format(name)).description or []
        columns = [(column.name, column.type_code, n + 1) for n, column in enumerate(found)]
        assert conn.execute(TYPES, [name.as_string()]).fetchall() == columns
        whole = sql.Identifier("scant", schema, table)
        first = sql.Identifier(schema, table, found[0].name)
        assert conn.execute(sql.SQL("SELECT {} FROM {} LIMIT 0").format(first, whole)).description


@pytest.mark.parametrize(
    "query",
    [
        """SELECT column_name, ordinal_position, is_nullable, data_type, udt_name,
            numeric_precision, numeric_precision_radix, numeric_scale, datetime_precision
            FROM information_schema.columns WHERE table_name IN ('every_type', 'orders')
            ORDER BY columns.table_name, 2""",
        """SELECT attname, format_type(atttypid, atttypmod), atttypid::regtype, attnotnull, attlen
            FROM pg_catalog.pg_attribute a JOIN pg_class c ON c.oid = attrelid
            WHERE relname = 'every_type' AND attnum > 0 ORDER BY attnum""",
        """SELECT oid, typname, typlen, typarray, typelem, typcategory, typinput::text, typbyval
            FROM pg_type WHERE oid = ANY('{16,17,25,114,1007,1184,1231,1700,2950}') ORDER BY 1""",
        """SELECT 'pg_class'::regclass::oid, 1259::regclass, to_regclass('missing'),
            'int4'::regtype, CAST(CAST(25 AS regtype) AS text) AS cast, format_type(NULL, NULL),
            has_schema_privilege('pg_catalog', 'usage'), pg_encoding_to_char(6)""",
        """SELECT quote_ident('plain'), quote_ident('Big'), quote_ident('select'),
            user = session_user AS same, 'a'::information_schema.sql_identifier AS a""",
        """WITH RECURSIVE columns AS (SELECT * FROM information_schema.columns)
            SELECT count(*) FROM columns WHERE table_name LIKE 'a\\_b'""",
        "SELECT relname FROM pg_class WHERE relname OPERATOR(pg_catalog.~) 'very_t' COLLATE \"C\"",
    ],
)
def test_as_on_postgresql(conn: Connection, source: Connection, query: str) -> None:
    ours, theirs = conn.execute(query), source.execute(query)
    assert ours.fetchall() == theirs.fetchall()
    assert [c.name for c in ours.description or []] == [c.name for c in theirs.description or []]


def test_functions_of_the_session_work_beside_a_source(conn: Connection) -> None:
    found = conn.execute("""SELECT version(), current_user, current_database(), current_schema,
        pg_backend_pid(), note FROM pg.notes""").fetchone()
    assert found
    assert found[0].startswith("PostgreSQL ")
    assert found[1:] == ("scant", "scant", "public", conn.info.backend_pid, "from pg")


def test_a_bare_name_is_the_table_that_the_catalog_calls_visible(conn: Connection) -> None:
    for path, schema in [("pg, shop", "pg"), ("shop, pg", "shop"), ("nowhere, pg", "pg")]:
        conn.execute(f"SET search_path = {path}")
        assert conn.execute("SELECT notes.note FROM notes").fetchall() == [(f"from {schema}",)]
        visible = conn.execute("""SELECT relnamespace::regnamespace FROM pg_class
            WHERE relname = 'notes' AND pg_table_is_visible(oid)""")
        assert visible.fetchall() == [(schema,)]
    conn.execute("SET search_path = 'pg.sales'")
    assert conn.execute("SELECT *, current_schema() FROM a_b").fetchall() == [(1, "pg.sales")]
    with pytest.raises(errors.UndefinedTable):
        conn.execute("FROM notes")
    with pytest.raises(errors.UndefinedTable, match='relation "notes" does not exist'):
        conn.execute("SELECT 'notes'::regclass")


def test_changes_at_the_source_show_at_once(conn: Connection, source: Connection) -> None:
    query = """SELECT column_name, data_type FROM information_schema.columns
        WHERE table_schema = %s AND table_name = 'changing'"""
    source.execute("CREATE SCHEMA new; CREATE TABLE new.changing (a int)")
    assert conn.execute(query, ["pg.new"], prepare=True).fetchall() == [("a", "integer")]
    source.execute("ALTER TABLE new.changing ALTER a TYPE text, ADD b date")
    assert conn.execute(query, ["pg.new"], prepare=True).fetchall() == [
        ("a", "text"),
        ("b", "date"),
    ]
    source.execute("DROP SCHEMA new CASCADE")
    assert conn.execute(query, ["pg.new"], prepare=True).fetchall() == []


def test_a_source_that_is_down_is_an_error_only_when_it_is_asked_for(
    conn: Connection, notices: list[str]
) -> None:
    query = "SELECT count(*) FROM pg_tables WHERE schemaname = %s"
    assert conn.execute(query, ["shop"]).fetchone() == (2,)
    assert notices == []
    with pytest.raises(psycopg.OperationalError, match='source "down"'):
        conn.execute(query, ["down"])


def test_a_user_sees_only_their_own(conn: Connection) -> None:
    oid = conn.execute("SELECT 'pg.orders'::regclass::oid").fetchall()[0][0]
    password = os.environ["READER_PASSWORD"]
    with psycopg.connect(user="reader", password=password, autocommit=True) as reader:
        assert reader.execute(TABLES).fetchall() == [
            ("public", "names"),
            ("shop", "customers"),
            ("shop", "notes"),
        ]
        schemas = reader.execute("SELECT nspname FROM pg_namespace ORDER BY 1").fetchall()
        assert schemas == [("information_schema",), ("pg_catalog",), ("public",), ("shop",)]
        assert reader.execute("SELECT rolname FROM pg_roles").fetchall() == [("reader",)]
        by_oid = "SELECT attname FROM pg_attribute WHERE attrelid = %s AND attname = 'amount'"
        assert reader.execute(by_oid, [oid]).fetchall() == []
        reader.execute("SET search_path = pg")
        for query in [
            "FROM orders",
            'FROM "pg.sales".a_b',
            "FROM public.big_orders",
            "SELECT 'pg.orders'::regclass",
            "FROM pg_class, scant.pg.orders",
        ]:
            with pytest.raises((errors.UndefinedTable, errors.InsufficientPrivilege)):
                reader.execute(query)


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT * FROM pg_class, read_text('{file}')",
        "SELECT format_type(25, (SELECT len(content) FROM read_text('{file}')))",
        "SELECT * FROM pg_type, pg_catalog.duckdb_settings()",
        "SELECT \"current_setting\"('temp_directory') FROM pg_type",
        "SELECT system.main.current_setting('temp_directory') FROM pg_type",
        "SELECT * FROM system.pg_catalog.pg_settings",
        "SELECT current_setting('allowed_directories')",
        "SELECT set_config('threads', '1', false)",
        "SET GLOBAL TimeZone = 'Asia/Tokyo'",
        "COPY (FROM pg_class) TO '{file}'",
        "CREATE TABLE t AS FROM pg_class",
        "DECLARE c CURSOR WITH HOLD FOR FROM read_text('{file}')",
        "DECLARE c CURSOR WITH HOLD FOR ATTACH ':memory:' AS mine",
    ],
)
def test_the_guard_holds(conn: Connection, statement: str, tmp_path: Path) -> None:
    file = tmp_path / "private.csv"
    file.write_text("private")
    with pytest.raises(psycopg.Error) as raised:
        conn.execute(statement.format(file=file))
    assert raised.value.sqlstate in {"42501", "42704", "42P01", "42883", "25006", "0A000"}
    assert file.read_text() == "private"
