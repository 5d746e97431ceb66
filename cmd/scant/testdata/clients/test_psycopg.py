import datetime as dt
import threading
import time
from decimal import Decimal

import psycopg
import psycopg2
import pytest
from psycopg import Connection, errors
from psycopg.types import TypeInfo

RUNNING = """SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND state = 'active' AND query LIKE '%stuck%'
    AND wait_event = 'PgSleep'"""


def wait_for(source: Connection, query: str, count: int) -> None:
    deadline = time.monotonic() + 120
    while source.execute(query).fetchone() != (count,):
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("binary", [False, True])
def test_values_are_those_that_postgresql_gives(
    conn: Connection, source: Connection, binary: bool
) -> None:
    ours = conn.execute("SELECT * FROM pg.every_type", binary=binary)
    theirs = source.execute("SELECT * FROM every_type", binary=binary)
    assert ours.fetchall() == theirs.fetchall()
    assert str(ours.description) == str(theirs.description)


@pytest.mark.parametrize(("mark", "number"), [("%t", 4101), ("%b", 4102)])
def test_parameters(conn: Connection, mark: str, number: int) -> None:
    """serve_clients_test.go looks for these numbers in the source's log."""
    query = f"""SELECT item FROM pg.orders
        WHERE id = {mark} AND item <> {mark} AND amount > {mark} AND placed >= {mark}"""
    values = [number, "it's", Decimal("1.5"), dt.date(2024, 1, 1)]
    assert conn.execute(query, values).fetchall() == [(f"item {number}",)]


def test_statements_past_the_threshold_are_prepared_and_deallocated(conn: Connection) -> None:
    conn.prepared_max = 1
    for number in range(1, 9):
        found = conn.execute("SELECT name FROM shop.customers WHERE id = %s", [number]).fetchall()
        assert len(found) == (number <= 3)
    assert conn.execute("SELECT %s + 1", [1], prepare=True).fetchone() == (2,)
    assert conn.execute("SELECT %s + 2", [1], prepare=True).fetchone() == (3,)


def test_executemany_and_pipeline(conn: Connection) -> None:
    cursor = conn.cursor()
    cursor.executemany("SELECT item FROM pg.orders WHERE id = %s", [[1], [2]], returning=True)
    assert [result.fetchall() for result in cursor.results()] == [[("item 1",)], [("item 2",)]]
    with pytest.raises(errors.UndefinedTable), conn.pipeline(), conn.transaction():
        first = conn.execute("SELECT %s::int", [1])
        conn.execute("SELECT * FROM pg.missing")
    assert first.fetchone() == (1,)
    assert conn.execute("SELECT 2").fetchone() == (2,)


@pytest.mark.parametrize("binary", [False, True])
def test_server_side_cursors(conn: Connection, binary: bool) -> None:
    with (
        conn.transaction(),
        conn.cursor("Orders", binary=binary) as orders,
        conn.cursor("names") as names,
    ):
        orders.execute("SELECT id FROM pg.orders WHERE id > %s ORDER BY id", [10])
        names.execute("SELECT name FROM shop.customers ORDER BY id")
        assert orders.fetchmany(2) == [(11,), (12,)]
        assert names.fetchone() == ("Ann",)
        assert conn.execute("SELECT name FROM pg_cursors").fetchall() == [("Orders",), ("names",)]
        orders.scroll(2988)
        orders.itersize = 700
        assert [row[0] for row in orders] == list(range(3001, 5001))
        assert orders.fetchone() is None


@pytest.mark.parametrize("in_cursor", [False, True])
def test_cancel_stops_the_source(conn: Connection, source: Connection, in_cursor: bool) -> None:
    def cancel() -> None:
        wait_for(source, RUNNING, 1)
        while not done.wait(0.05):  # A cancel that falls between two statements is lost.
            conn.cancel_safe()

    done = threading.Event()
    thread = threading.Thread(target=cancel)
    thread.start()
    try:
        with pytest.raises(errors.QueryCanceled):
            if in_cursor:
                conn.execute("DECLARE c CURSOR WITH HOLD FOR FROM pg.sales.stuck; FETCH c")
            else:
                conn.execute("FROM pg.sales.stuck")
    finally:
        done.set()
        thread.join()
    wait_for(source, RUNNING, 0)
    assert conn.execute("SELECT 1").fetchone() == (1,)


def test_nested_transactions(conn: Connection) -> None:
    with conn.transaction():
        with pytest.raises(errors.UndefinedTable), conn.transaction():
            conn.execute("SELECT * FROM pg.missing")
        assert conn.execute("SELECT count(*) FROM pg.orders").fetchone() == (5000,)
    assert conn.info.transaction_status == psycopg.pq.TransactionStatus.IDLE


def test_type_info(conn: Connection, source: Connection) -> None:
    for name in ["text", "timestamp with time zone", "int", "numeric(3, 1)", "bool[]"]:
        ours, theirs = TypeInfo.fetch(conn, name), TypeInfo.fetch(source, name)
        assert ours and theirs
        assert (repr(ours), ours.regtype) == (repr(theirs), theirs.regtype)
    assert TypeInfo.fetch(conn, "hstore") is None


def test_psycopg2() -> None:
    conn = psycopg2.connect("")
    conn.set_session(readonly=True)
    with conn, conn.cursor("named") as cursor:
        cursor.execute("SELECT id FROM pg.orders WHERE id = ANY(%s) ORDER BY id", [[2, 3]])
        assert list(cursor) == [(2,), (3,)]
    conn.reset()
    conn.close()
