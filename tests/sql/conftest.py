"""The three databases, each behind the same two calls. PostgreSQL is a real server on loopback."""

import os
import secrets
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import duckdb
import pg8000.dbapi
import polars as pl
import pytest

TYPES = {
    pl.String: "TEXT",
    pl.Int64: "BIGINT",
    pl.Float64: "DOUBLE PRECISION",
    pl.Boolean: "BOOLEAN",
    pl.Date: "DATE",
    pl.Datetime: "TIMESTAMP",
}


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


class Database:
    def __init__(self, dialect, connection):
        self.dialect, self.connection = dialect, connection
        self.cursor = connection.cursor()

    def load(self, frame, table="t"):
        """Make a table of the frame's rows, with their positions in `row`."""
        frame = frame.with_columns(row=pl.int_range(pl.len()))
        columns = [
            f"{quoted(name)} {TYPES[kind.base_type()]}" for name, kind in frame.schema.items()
        ]
        self.cursor.execute(f"DROP TABLE IF EXISTS {table}")
        self.cursor.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
        if self.dialect == "postgres":
            rows = [frame.write_csv(include_header=False)]
            self.cursor.execute(f"COPY {table} FROM STDIN (FORMAT csv)", stream=rows)
        elif self.dialect == "duckdb":
            self.cursor.register("given", frame.to_arrow())
            self.cursor.execute(f"INSERT INTO {table} SELECT * FROM given")
        else:
            rows = frame.with_columns(pl.col(pl.Date, pl.Datetime).cast(str)).rows()
            self.cursor.executemany(
                f"INSERT INTO {table} VALUES ({','.join('?' * frame.width)})", rows
            )

    def run(self, query):
        """Give the result's column names, and its last column in the order of the loaded rows."""
        self.cursor.execute(query)
        names, rows = [column[0] for column in self.cursor.description], self.cursor.fetchall()
        return names, [row[-1] for row in sorted(rows, key=lambda row: row[-2])]

    def labels(self, model, frame):
        self.load(frame)
        names, labels = self.run(model.to_sql("t", self.dialect))
        assert names == [*frame.columns, "row", "cluster"]
        return labels


@pytest.fixture(params=["sqlite", "duckdb", pytest.param("postgres", marks=pytest.mark.slow)])
def database(request):
    if request.param == "postgres":
        connection = pg8000.dbapi.connect(**request.getfixturevalue("postgres"))
        connection.autocommit = True
    else:
        connection = {"sqlite": sqlite3, "duckdb": duckdb}[request.param].connect(":memory:")
    with closing(connection):
        yield Database(request.param, connection)


def postgres_programs():
    """Find the server's folder. Debian keeps it off the path."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if found is None:
        give_up = pytest.fail if os.environ.get("BATEIA_REQUIRE_POSTGRES") else pytest.skip
        give_up("needs PostgreSQL's server: initdb was not found")
    return Path(found).resolve().parent


@pytest.fixture(scope="session")
def postgres():
    """Start a server in a temporary folder, and give the arguments that connect to it."""
    programs, password = postgres_programs(), secrets.token_hex()
    # PostgreSQL refuses to run as root, and other users cannot enter pytest's own folders.
    user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="bateia-postgres-") as folder:

        def run(program, *words):
            command = [programs / program, "-D", "data", *words]
            subprocess.run(command, cwd=folder, user=user, check=True, timeout=120)

        Path(folder, "password").write_text(password)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)
        # With the locale C, the server's own LOWER knows no accents: the hardest case.
        access = "--username=tester", "--auth=password", "--pwfile=password"
        run("initdb", *access, "--encoding=UTF8", "--locale=C", "--no-sync")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        settings = f"-h 127.0.0.1 -p {port} -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "start", "--wait", "--log=log", "-o", settings)
        try:
            address = {"host": "127.0.0.1", "port": port, "database": "postgres"}
            yield address | {"user": "tester", "password": password}
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")
