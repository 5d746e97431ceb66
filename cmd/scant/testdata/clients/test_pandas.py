from collections.abc import Iterator

import pandas as pd
import pytest
import sqlalchemy as sa


@pytest.fixture(params=["psycopg", "psycopg2"])
def engine(request: pytest.FixtureRequest) -> Iterator[sa.Engine]:
    made = sa.create_engine(f"postgresql+{request.param}://", pool_pre_ping=True)
    yield made
    made.dispose()


def test_read_sql(engine: sa.Engine) -> None:
    query = sa.text("""SELECT name, sum(amount) AS total FROM pg.orders o
        JOIN shop.customers c ON c.id = customer_id WHERE o.id <= :last GROUP BY name ORDER BY 1""")
    frame = pd.read_sql(query, engine, params={"last": 4})
    assert frame["total"].tolist() == [3.75, 6.25, 2.5]
    with engine.connect().execution_options(stream_results=True) as conn:
        chunks = pd.read_sql_query("SELECT id FROM pg.orders", conn, chunksize=2000)
        assert [len(chunk) for chunk in chunks] == [2000, 2000, 1000]


def test_read_sql_table(engine: sa.Engine) -> None:
    orders = pd.read_sql_table("orders", engine, schema="pg")
    assert orders.shape == (5000, 5)
    assert orders["placed"].min() == pd.Timestamp("2024-01-01")
    odd = pd.read_sql_table('Odd "Table"', engine, schema="pg.sales")
    assert odd.to_dict("records") == [{"Mixed Case": 7, "select": "x"}]
    assert pd.read_sql_table("names", engine)["name"].tolist()[:2] == ["Ann", "Bo"]


def test_inspector(engine: sa.Engine) -> None:
    inspector = sa.inspect(engine)
    assert {"pg", "pg.sales", "shop", "public", "down"} <= set(inspector.get_schema_names())
    assert sorted(inspector.get_table_names("shop")) == ["customers", "notes"]
    assert sorted(inspector.get_view_names()) == ["big_orders", "names"]
    assert inspector.has_table("customers")
    assert not inspector.has_table("customers", "pg")
    columns = inspector.get_columns("orders", "pg")
    assert [(c["name"], str(c["type"]), c["nullable"]) for c in columns] == [
        ("id", "BIGINT", True),
        ("customer_id", "INTEGER", True),
        ("item", "TEXT", True),
        ("amount", "NUMERIC(10, 2)", True),
        ("placed", "DATE", True),
    ]
    assert inspector.get_pk_constraint("orders", "pg")["constrained_columns"] == []
    assert inspector.get_sequence_names("pg") == []
    with pytest.raises(sa.exc.NoSuchTableError):
        inspector.get_columns("missing", "pg")


def test_reflected_tables_can_be_queried(engine: sa.Engine) -> None:
    metadata = sa.MetaData()
    metadata.reflect(engine, schema="pg")
    orders = metadata.tables["pg.orders"]
    customers = sa.Table("customers", metadata, autoload_with=engine)
    query = (
        sa.select(orders.c.item, customers.c.name)
        .join(customers, customers.c.id == orders.c.customer_id)
        .where(orders.c.id.in_([4103, 4104, 4105]), customers.c.name.is_not(None))
        .order_by(orders.c.id)
        .limit(1)
    )
    with engine.connect() as conn:
        assert conn.execute(query).all() == [("item 4104", "Ann")]
