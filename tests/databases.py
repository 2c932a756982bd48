"""Real databases for the tests and the benchmark: SQLite and DuckDB in memory, and a throwaway PostgreSQL server."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import duckdb
import pandas as pd
import psycopg

DIALECTS = "sqlite", "duckdb", "postgres"
TYPES = {"f": "DOUBLE PRECISION", "i": "BIGINT", "b": "BOOLEAN", "M": "TIMESTAMP"}


def postgres_programs():
    """The folder of PostgreSQL's server programs, which Debian keeps off the PATH; `None` without one."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


@contextlib.contextmanager
def postgres():
    """A connection to a new server, which listens only on a socket in its own folder."""
    programs, folder = postgres_programs(), tempfile.mkdtemp(prefix="pg")
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root

    def run(program, *arguments):
        command = [programs / program, "--pgdata", f"{folder}/data", *arguments]
        subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    with contextlib.ExitStack() as stack:
        stack.callback(shutil.rmtree, folder)
        if user:
            shutil.chown(folder, user)
        run("initdb", "--username=tests", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        options = f"-k {folder} -p 5432 -c listen_addresses= -c fsync=off -c timezone=Asia/Tokyo"
        run("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "--options", options)
        stack.callback(run, "pg_ctl", "stop", "--mode=immediate")
        settings = {"host": folder, "port": 5432, "user": "tests", "dbname": "postgres", "autocommit": True}
        yield stack.enter_context(psycopg.connect(**settings, prepare_threshold=None))


def quoted(name):
    return '"' + str(name).replace('"', '""') + '"'


class Database:
    """Tables go in by parameters or in bulk, so that no cell passes through the code under test."""

    def __init__(self, dialect, connection):
        self.dialect, self.connection = dialect, connection

    @classmethod
    @contextlib.contextmanager
    def open(cls, dialect):
        if dialect == "postgres":
            opened = postgres()
        else:
            opened = contextlib.closing({"sqlite": sqlite3, "duckdb": duckdb}[dialect].connect(":memory:"))
        with opened as connection:
            yield cls(dialect, connection)

    def store(self, name, frame, types=None):
        kinds = {c: TYPES.get(d.kind, "TEXT") + "TZ" * bool(getattr(d, "tz", None)) for c, d in frame.dtypes.items()}
        columns = ", ".join(f"{quoted(column)} {kind}" for column, kind in (kinds | (types or {})).items())
        table, execute = quoted(name), self.connection.execute
        execute(f"DROP TABLE IF EXISTS {table}")
        execute(f"CREATE TABLE {table} ({columns})")
        rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
        if self.dialect == "duckdb":
            self.connection.register("incoming", frame.set_axis([f"c{i}" for i in range(frame.shape[1])], axis=1))
            execute(f"INSERT INTO {table} SELECT * FROM incoming")
        elif self.dialect == "sqlite":
            rows = [[str(cell) if isinstance(cell, pd.Timestamp) else cell for cell in row] for row in rows]
            self.connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * frame.shape[1])})", rows)
        else:
            with self.connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)

    def read(self, query):
        cursor = self.connection.execute(query)
        names = [column[0] for column in cursor.description]
        return pd.DataFrame(cursor.fetchall(), columns=names)
