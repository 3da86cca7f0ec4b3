"""A Dask scheduler and workers as processes of their own, on loopback only."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from distributed import Client

_START_SECONDS = 120


@dataclass(frozen=True)
class Cluster:
    address: str
    scheduler: subprocess.Popen[bytes]
    workers: list[subprocess.Popen[bytes]]


@contextmanager
def cluster(workers: int) -> Iterator[Cluster]:
    """Each worker has one thread, and no nanny to bring it back."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:

        def start(*arguments: str) -> subprocess.Popen[bytes]:
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *local]
            child = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(child.kill)
            return child

        card = Path(folder, "scheduler.json")
        scheduler, deadline = (
            start("scheduler", "--port", "0", "--scheduler-file", str(card)),
            time.monotonic() + _START_SECONDS,
        )
        while not card.exists() or not card.read_text().rstrip().endswith("\n}"):
            if scheduler.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("the Dask scheduler did not start")
            time.sleep(0.05)
        address = json.loads(card.read_text())["address"]
        children = [
            start("worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", folder)
            for _ in range(workers)
        ]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=_START_SECONDS)
        yield Cluster(address, scheduler, children)
