"""A real server on loopback under 16 clients, and `bateia predict` on ever longer files."""

import asyncio
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.commands import run
from benchmarks.harness import data_file, header, row
from benchmarks.synthetic import write_csv

CLIENTS, REQUESTS = 16, 10_000


@contextmanager
def served(model, *flags, token=""):
    """Gives the port that `bateia serve` chose."""
    words = sys.executable, "-m", "bateia", "serve", model, "--port", "0", *flags
    environment = os.environ | {"BATEIA_TOKEN": token}
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            found = (re.search(r"http://127\.0\.0\.1:(\d+)", line) for line in process.stderr)
            yield int(next(filter(None, found))[1])
        finally:
            process.terminate()


async def rate(port, route, bodies):
    """Requests a second, and each body's last reply. The clients are bare, to cost little."""
    replies, waiting = {}, iter(range(REQUESTS))

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number in waiting:
            body = bodies[number % len(bodies)]
            head = f"{route} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            reply = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            if not head.startswith(b"HTTP/1.1 200") or replies.setdefault(body, reply) != reply:
                sys.exit(f"{route} failed: {reply}")
        writer.close()

    start = time.perf_counter()
    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return REQUESTS / (time.perf_counter() - start), [json.loads(replies[body]) for body in bodies]


def compare(name, model, route, bodies, check):
    with TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model.bateia"))
        with served(path) as port:
            ours, replies = asyncio.run(rate(port, route, list(map(json.dumps, bodies))))
    if not all(map(check, bodies, replies)):
        sys.exit(f"{name}: the server's answers are not the library's")
    row(name, f"{ours:,.0f}")


def predict_long_files(lengths=(5_000, 500_000, 5_000_000)):
    header("`bateia predict --out`", "seconds", "peak MB")
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        model, cache = Path(folder, "model.bateia"), str(Path(folder, "cache"))
        for rows in lengths:
            path = pool.submit(write_csv, Path(folder, "rows.csv"), rows, 10, 4).result()
            if not model.exists():
                run(["cluster", path, "--k", 5, "--save", model], cache)
            words = ["predict", model, path, "--out", Path(folder, "out.csv")]
            for name, flags in (("", []), (", `--scores`", ["--scores"])):
                seconds, peak = run(words + flags, cache)
                row(f"{rows:,} x 10{name}", f"{seconds:.1f}", f"{peak:.0f}")


def main():
    predict_long_files()  # first, since a child's peak memory starts from its parent's
    import bateia

    print()
    header("10,000 requests, 16 clients", "a second")
    for name in ("mall.csv", "cc-general.csv"):
        table = bateia.read(data_file(f"tables/{name}"))
        groups = bateia.cluster(table, k=5)
        compare(
            f"`/predict`, one row of {name}",
            groups,
            "POST /predict",
            [{"rows": [one]} for one in table.drop_nulls()[:200].to_dicts()],
            lambda body, reply, groups=groups: (
                reply["labels"] == groups.predict(body["rows"]).tolist()
            ),
        )
    path = data_file("baskets/groceries.csv")
    model = bateia.recommender(path)
    compare(
        "`/recommend`, Groceries",
        model,
        "POST /recommend",
        [{"basket": line.split(",")} for line in path.read_text().splitlines()[:200]],
        lambda body, reply: (
            [offer["item"] for offer in reply["recommendations"]]
            == [offer.item for offer in model.recommend(body["basket"])]
        ),
    )
