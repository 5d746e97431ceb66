"""Each script runs on PostgreSQL and on Scant, and must give the same at every step."""

import psycopg
import pytest
from psycopg import Connection, errors

NAME = "SHOW application_name"
ROWS = "SELECT i::int FROM generate_series(1, 10) AS g(i)"

SCRIPTS = {
    "set": f"""SET application_name = 'it''s'; {NAME}; SET SESSION application_name TO Word; {NAME}
        SET application_name TO DEFAULT; {NAME}; SET application_name = 1; RESET ALL; {NAME}
        SET nonsense = 1; SHOW nonsense; RESET nonsense; SET server_version = 1; SET; SET a b c
        SET DateStyle = ISO, DMY; SHOW datestyle; SET DateStyle = 'what'; SET extra_float_digits = 3
        SET NAMES 'utf8'; SHOW client_encoding; SET statement_timeout = 120000
        SHOW statement_timeout; SET statement_timeout = 'soon'; SET ROLE NONE; RESET ROLE
        SET SESSION AUTHORIZATION DEFAULT; SET search_path = "A b", c; SHOW search_path""",
    "time zone": """SET TIME ZONE 'asia/tokyo'; SHOW TIME ZONE; SET timezone = 'Nowhere/Land'
        SELECT '2024-01-01 00:00+00'::timestamptz::timestamp::text; SET TIME ZONE -8
        SELECT '2024-01-01 00:00+00'::timestamptz::timestamp::text; SET TIME ZONE 'GMT-02:00'
        SELECT '2024-01-01 00:00+00'::timestamptz::timestamp::text
        SET TIME ZONE INTERVAL '+03:00' HOUR TO MINUTE
        SELECT '2024-01-01 00:00+00'::timestamptz::timestamp::text""",
    "functions": f"""SELECT set_config('application_name', 'a', false); {NAME}
        SELECT pg_catalog.set_config('application_name', 'b', true); {NAME}
        SELECT current_setting('application_name'), current_setting('nonsense', true)
        SELECT current_setting('nonsense'); SELECT set_config('application_name', NULL, false)
        SELECT setting, current_setting(name) FROM pg_settings WHERE name = 'max_index_keys'""",
    "settings in transactions": f"""SET LOCAL application_name = a; {NAME}
        BEGIN; SET application_name = b; ROLLBACK; {NAME}
        BEGIN; SET application_name = c; SET LOCAL application_name = d; {NAME}; COMMIT; {NAME}
        BEGIN; SET application_name = e; SAVEPOINT s; SET application_name = f; ROLLBACK TO s
        {NAME}; SET application_name = g; RELEASE SAVEPOINT s; END; {NAME}
        SET TIME ZONE 'UTC'; BEGIN; SET LOCAL TIME ZONE 'Asia/Tokyo'; COMMIT; SHOW TimeZone""",
    "failure": f"""COMMIT; ROLLBACK; SAVEPOINT s; BEGIN WORK; BEGIN; SAVEPOINT s; SAVEPOINT t
        SELECT nonsense; SELECT 1; {NAME}; BEGIN; RELEASE s; ROLLBACK TO u; ROLLBACK TO SAVEPOINT s
        SELECT 1; RELEASE t; COMMIT; BEGIN; DISCARD ALL; ABORT; COMMIT AND CHAIN""",
    "modes": """START TRANSACTION ISOLATION LEVEL SERIALIZABLE, READ ONLY NOT DEFERRABLE
        SHOW TRANSACTION ISOLATION LEVEL; SHOW transaction_read_only; COMMIT AND CHAIN
        SHOW transaction_isolation; ROLLBACK AND NO CHAIN; SHOW transaction_isolation
        SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL REPEATABLE READ
        BEGIN; SHOW transaction_isolation; SET TRANSACTION ISOLATION LEVEL READ UNCOMMITTED
        SHOW transaction_isolation; END; BEGIN ISOLATION LEVEL NONE""",
    "cursors": f"""DECLARE c CURSOR FOR {ROWS}; FETCH c; BEGIN
        DECLARE c NO SCROLL CURSOR FOR {ROWS}; FETCH 0 c; FETCH FIRST FROM c; FETCH c
        FETCH FORWARD 2 IN c; MOVE 1 c; FETCH ABSOLUTE 7 c; FETCH RELATIVE 2 c; FETCH ALL c
        FETCH NEXT c; MOVE ALL c; SAVEPOINT s; FETCH PRIOR c; ROLLBACK TO s
        DECLARE d CURSOR FOR {ROWS}; ROLLBACK TO s; FETCH d; ROLLBACK TO s
        DECLARE c CURSOR FOR {ROWS}; ROLLBACK; FETCH c
        BEGIN; DECLARE h CURSOR WITH HOLD FOR {ROWS}; DECLARE c CURSOR FOR {ROWS}; COMMIT
        FETCH 2 h; FETCH c; BEGIN; DECLARE i CURSOR WITH HOLD FOR {ROWS}; ROLLBACK; FETCH i
        FETCH h; CLOSE h; CLOSE h""",
    "pools": f"""DECLARE h CURSOR WITH HOLD FOR {ROWS}; SET application_name = a; DISCARD ALL
        FETCH h; {NAME}; DEALLOCATE missing; DEALLOCATE PREPARE ALL; CLOSE ALL; UNLISTEN *
        DISCARD PLANS; DISCARD TEMPORARY; DISCARD WHAT""",
}


def outcome(conn: Connection, statement: str) -> object:
    try:
        cursor = conn.execute(statement)
        answer: object = cursor.statusmessage, cursor.description and cursor.fetchall()
    except psycopg.Error as error:
        answer = error.sqlstate
    return statement, answer, conn.info.transaction_status, conn.info.parameter_status(NAME[5:])


@pytest.mark.parametrize("name", SCRIPTS)
def test_as_on_postgresql(conn: Connection, source: Connection, name: str) -> None:
    for statement in SCRIPTS[name].replace("\n", ";").split(";"):
        assert outcome(conn, statement) == outcome(source, statement)


def test_scants_settings_are_for_one_connection_and_follow_transactions(conn: Connection) -> None:
    def is_pushed(connection: Connection) -> bool:
        return "PushedLimit" in str(connection.execute("EXPLAIN FROM pg.orders LIMIT 1").fetchall())

    with conn.transaction(), psycopg.connect() as other:
        conn.execute("SET LOCAL pushdown = off")
        assert not is_pushed(conn)
        assert is_pushed(other)
    assert is_pushed(conn)
    conn.execute("SELECT set_config(%s, %s, %s)", ["pushdown", "false", False])
    assert conn.execute("SHOW pushdown").fetchone() == ("false",)
    assert ("pushdown", "false", "") in conn.execute("SHOW ALL").fetchall()
    conn.execute("DISCARD ALL")
    assert is_pushed(conn)


def test_start_up_parameters_are_what_reset_goes_back_to() -> None:
    options = r"-c search_path=shop,\ pg --statement-timeout=10min -cTimeZone=Asia/Tokyo"
    with psycopg.connect(options=options, application_name="app", autocommit=True) as conn:
        conn.execute("SET search_path = pg; SET application_name = other; RESET ALL")
        found = conn.execute("SELECT note, current_setting('statement_timeout') FROM notes")
        assert found.fetchone() == ("from shop", "10min")
        assert conn.info.parameter_status("application_name") == "app"
        assert str(conn.info.timezone) == "Asia/Tokyo"
    with pytest.raises(psycopg.OperationalError, match="memory_limit"):
        psycopg.connect(options="-c memory_limit=1TB")


def test_statement_timeout(conn: Connection) -> None:
    conn.execute("SET statement_timeout = 50")
    with pytest.raises(errors.QueryCanceled, match="statement timeout"):
        conn.execute("FROM pg.sales.stuck")


def test_a_stricter_isolation_is_not_promised_silently(
    conn: Connection, notices: list[str]
) -> None:
    conn.execute("BEGIN ISOLATION LEVEL READ COMMITTED; COMMIT")
    assert notices == []
    conn.execute("BEGIN ISOLATION LEVEL SERIALIZABLE; COMMIT")
    assert "does not give SERIALIZABLE" in notices[0]


@pytest.mark.parametrize(
    ("statement", "code", "named"),
    [
        ("SET client_encoding = LATIN1", "22023", "only UTF8"),
        ("SET DateStyle = German", "22023", "only ISO"),
        ("SET IntervalStyle = iso_8601", "22023", "only postgres"),
        ("SET standard_conforming_strings = off", "22023", "only on"),
        ("SET ROLE reader", "42501", "reader"),
        ("SET TRANSACTION SNAPSHOT '1'", "0A000", "SNAPSHOT"),
        pytest.param(f"SET application_name = {'a' * 5000}", "54000", "4096 bytes", id="long"),
        ("LISTEN news", "0A000", "LISTEN"),
        ("COMMIT PREPARED 'x'", "0A000", "PREPARED"),
        ("DECLARE c SCROLL CURSOR WITH HOLD FOR SELECT 1", "0A000", "SCROLL"),
        ("DECLARE c BINARY CURSOR WITH HOLD FOR SELECT 1", "0A000", "BINARY"),
        ("SELECT set_config('jit', 'on', false) WHERE false", "0A000", "set_config"),
        ("SELECT * FROM pg_catalog.pg_authid", "42P01", "pg_authid"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(
    conn: Connection, statement: str, code: str, named: str
) -> None:
    with pytest.raises(psycopg.Error, match=named) as raised:
        conn.execute(statement)
    assert raised.value.sqlstate == code
