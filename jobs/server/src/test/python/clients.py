"""Reads the table of FakeDatabase with Python's clients. Usage: clients.py PORT USER PASSWORD"""

import asyncio
import sys
import unittest
from datetime import date, datetime, timezone
from decimal import Decimal

import asyncpg
import pandas
import psycopg
import psycopg2
import pyodbc
import sqlalchemy

PORT, USER, PASSWORD = sys.argv[1:]
LOGIN = {"host": "127.0.0.1", "port": int(PORT), "user": USER, "password": PASSWORD}
COLUMNS = ["metric_time", "shop", "seen", "buyers", "amount", "share"]
SEEN = datetime(2025, 2, 1, 10, 0, 0, 500000, timezone.utc)
ROW = (date(2025, 2, 1), "né", SEEN, 3, Decimal("-12345.60"), 0.25)
ROWS = [ROW, (None,) * len(ROW), ROW]


class Clients(unittest.TestCase):
    def test_psycopg2(self):
        connection = psycopg2.connect(dbname="cairn", **LOGIN)
        self.addCleanup(connection.close)
        for cursor in connection.cursor(), connection.cursor("on_the_server"):
            cursor.execute("SELECT * FROM daily WHERE shop = %s", ["it's"])
            self.assertEqual(list(cursor), ROWS)

    def test_psycopg(self):
        with psycopg.connect(dbname="cairn", **LOGIN) as connection:
            for binary in False, True:
                found = connection.execute("SELECT * FROM daily WHERE metric_time = %s", [ROW[0]], binary=binary)
                self.assertEqual(found.fetchall(), ROWS)

    def test_asyncpg(self):
        async def rows():
            connection = await asyncpg.connect(database="cairn", **LOGIN)
            try:
                return [tuple(row) for row in await connection.fetch("SELECT * FROM daily WHERE shop = $1", "a")]
            finally:
                await connection.close()

        self.assertEqual(asyncio.run(rows()), ROWS)

    def engine(self):
        url = sqlalchemy.engine.URL.create("postgresql", USER, PASSWORD, "127.0.0.1", int(PORT), "cairn")
        engine = sqlalchemy.create_engine(url)
        self.addCleanup(engine.dispose)
        return engine

    def test_sqlalchemy_reflects(self):
        schema = sqlalchemy.MetaData()
        schema.reflect(self.engine(), schema="metrics", views=True)
        table = schema.tables["metrics.daily"]
        self.assertEqual(table.columns.keys(), COLUMNS)
        self.assertEqual((table.comment, table.c.buyers.comment), ("Sales by day", "People who bought"))
        self.assertEqual(str(table.c.amount.type), "NUMERIC(18, 2)")

    def test_pandas(self):
        frame = pandas.read_sql_table("daily", self.engine(), schema="metrics")
        self.assertEqual((list(frame.columns), frame["buyers"].sum()), (COLUMNS, 6))

    def test_odbc(self):
        connection = pyodbc.connect(
            driver="PostgreSQL Unicode", server="127.0.0.1", port=PORT, database="cairn", uid=USER, pwd=PASSWORD
        )
        self.addCleanup(connection.close)
        cursor = connection.cursor()
        self.assertEqual([row.table_name for row in cursor.tables(schema="metrics")], ["daily"])
        self.assertEqual([row.column_name for row in cursor.columns("daily", schema="metrics")], COLUMNS)
        for keys in cursor.primaryKeys, cursor.foreignKeys, cursor.statistics:
            self.assertEqual(keys(table="daily", schema="metrics").fetchall(), [])
        first = cursor.execute("SELECT * FROM daily WHERE shop = ?", "a").fetchone()
        self.assertEqual((first.metric_time, first.shop, first.amount), (ROW[0], ROW[1], ROW[4]))


unittest.main(argv=sys.argv[:1])
