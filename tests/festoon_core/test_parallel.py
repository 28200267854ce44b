"""The parallel map over local processes."""

import os
import signal
import subprocess
import sys
from itertools import count, islice
from pathlib import Path

import pytest

from festoon_core.errors import FestoonError
from festoon_core.parallel import TASKS_PER_WORKER, map_jobs


def test_map_jobs_keeps_item_order():
    assert list(map_jobs(abs, range(-40, 0), 2)) == list(range(40, 0, -1))


def test_map_jobs_bounds_pending_tasks(recwarn):
    items = count()
    results = map_jobs(abs, items, 2)
    assert list(islice(results, 2)) == [0, 1]
    assert next(items) <= 2 + 2 * TASKS_PER_WORKER
    results.close()
    assert not recwarn


def test_map_jobs_follows_working_directory(tmp_path, monkeypatch):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_text(name)
        monkeypatch.chdir(tmp_path / name)
        assert list(map_jobs(Path.read_text, [Path("file")] * 2, 2)) == [name, name]


def test_map_jobs_reports_killed_worker():
    with pytest.raises(FestoonError, match="killed"):
        list(map_jobs(lambda _: os.kill(os.getpid(), signal.SIGKILL), range(20), 2))


def test_workers_import_nothing_from_working_directory(tmp_path):
    for name in ("random", "signal", "tempfile", "loky", "json"):
        (tmp_path / f"{name}.py").write_text("open('executed', 'w')")
    program = "from festoon_core.parallel import map_jobs; print(*map_jobs(abs, [-1, -2], 2))"
    output = subprocess.check_output([sys.executable, "-Pc", program], cwd=tmp_path, text=True)
    assert output == "1 2\n"
    assert not (tmp_path / "executed").exists()
