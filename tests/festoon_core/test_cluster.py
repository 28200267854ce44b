"""A real Dask scheduler and two workers, on loopback."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pytest
from distributed import Client

import festoon
from festoon_core.parallel import map_jobs

EXAMPLES = Path(__file__).parents[2] / "examples"


class LocalCluster(NamedTuple):
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]


def start_cluster(directory, worker_count):
    def start_dask(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1"]
        command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command += ["--scheduler-file", directory / "scheduler.json"]
        return subprocess.Popen(command, cwd=directory, stderr=subprocess.DEVNULL)

    scheduler = start_dask("scheduler", "--port", "0")
    worker_processes = [
        start_dask("worker", "--no-nanny", "--nthreads", "2") for _ in range(worker_count)
    ]
    try:
        with Client(scheduler_file=directory / "scheduler.json", timeout=120) as client:
            client.wait_for_workers(worker_count, 120)
        address = json.loads((directory / "scheduler.json").read_text())["address"]
        yield LocalCluster(address, scheduler, worker_processes)
    finally:
        for process in [*worker_processes, scheduler]:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    yield from start_cluster(tmp_path_factory.mktemp("cluster"), 2)


@pytest.fixture
def disposable_cluster(tmp_path_factory):
    yield from start_cluster(tmp_path_factory.mktemp("cluster"), 2)


def start_festoon(directory, *arguments):
    """Start a command with an empty cache in `directory`."""
    environment = os.environ | {"XDG_CACHE_HOME": str(directory / "cache")}
    command = [sys.executable, "-m", "festoon", *map(str, arguments)]
    return subprocess.Popen(
        command, cwd=directory, env=environment, stderr=subprocess.PIPE, text=True
    )


def collect_outputs(directory, process):
    errors = process.communicate(timeout=600)[1]
    assert process.returncode == 0, errors
    files = (path for path in (directory / "out").rglob("[!.]*") if path.is_file())
    return {path.relative_to(directory): path.read_bytes() for path in files}


def count_executed_tasks(address):
    with Client(address) as client:
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def wait_for_task(address):
    deadline = time.monotonic() + 120
    while not count_executed_tasks(address):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def write_prompts(directory):
    directory.mkdir(exist_ok=True)
    text = "The ferry left at dawn with {} goats, a crate of lemons and the mayor's piano.\n"
    (directory / "prompts.txt").write_text("".join(map(text.format, range(4000))))


@pytest.mark.parametrize(
    "arguments",
    [
        ["make-labels", "examples/corpus", "-o", "out", "--features", "examples/features.py"],
        ["train", "examples/corpus", "-o", "out/my.htsvoice"],
        ["tell", "examples/the-lighthouse-goose.txt", "-o", "out/goose.flac"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_cluster_output_equals_local_output(shared_cluster, tmp_path, arguments):
    for name in ("local", "remote"):
        shutil.copytree(EXAMPLES, tmp_path / name / "examples")
    local = collect_outputs(tmp_path / "local", start_festoon(tmp_path / "local", *arguments))
    before = count_executed_tasks(shared_cluster.address)
    remote = start_festoon(tmp_path / "remote", *arguments, "--scheduler", shared_cluster.address)
    assert collect_outputs(tmp_path / "remote", remote) == local != {}
    assert count_executed_tasks(shared_cluster.address) > before


def test_cluster_applies_only_inside_block(shared_cluster):
    with festoon.cluster(shared_cluster.address):
        worker_pids = set(map_jobs(lambda _: os.getpid(), range(4), jobs=1))
    assert worker_pids <= {worker.pid for worker in shared_cluster.workers}
    assert set(map_jobs(lambda _: os.getpid(), range(4), jobs=1)) == {os.getpid()}


def test_cluster_output_is_unchanged_by_killed_worker(disposable_cluster, tmp_path):
    write_prompts(tmp_path / "local")
    write_prompts(tmp_path / "remote")
    arguments = ["make-labels", "prompts.txt", "-o", "out", "--plain"]
    local = collect_outputs(tmp_path / "local", start_festoon(tmp_path / "local", *arguments))
    remote = start_festoon(
        tmp_path / "remote", *arguments, "--scheduler", disposable_cluster.address
    )
    wait_for_task(disposable_cluster.address)
    disposable_cluster.workers[0].kill()
    assert remote.poll() is None
    assert collect_outputs(tmp_path / "remote", remote) == local


def test_cluster_reports_lost_scheduler(disposable_cluster, tmp_path):
    write_prompts(tmp_path)
    process = start_festoon(
        tmp_path,
        "make-labels",
        "prompts.txt",
        "-o",
        "out",
        "--scheduler",
        disposable_cluster.address,
    )
    wait_for_task(disposable_cluster.address)
    disposable_cluster.scheduler.kill()
    errors = process.communicate(timeout=120)[1]
    assert process.returncode == 1
    assert "connection to the scheduler was lost" in errors
    assert "Traceback" not in errors
    assert not (tmp_path / "out/full").exists()


def test_cluster_rejects_malformed_address():
    with pytest.raises(festoon.FestoonError, match="no Dask scheduler"):  # noqa: SIM117
        with festoon.cluster("nonsense://127.0.0.1"):
            pass
