"""serve_clients_test.go starts the server, and names it in PGHOST, PGPORT and the like."""

import os
from collections.abc import Iterator

import psycopg
import pytest


@pytest.fixture
def conn() -> Iterator[psycopg.Connection]:
    with psycopg.connect(autocommit=True) as connection:
        yield connection


@pytest.fixture
def source() -> Iterator[psycopg.Connection]:
    """The PostgreSQL database that is attached as pg."""
    with psycopg.connect(os.environ["SOURCE_URL"], autocommit=True) as connection:
        yield connection


@pytest.fixture
def notices(conn: psycopg.Connection) -> list[str]:
    seen: list[str] = []
    conn.add_notice_handler(lambda notice: seen.append(notice.message_primary or ""))
    return seen
