"""The public namespaces."""

import subprocess
import sys
from importlib import import_module

import pytest

NAMESPACES = ["labels", "prominence", "questions", "speech", "stages", "story", "voices"]


@pytest.mark.parametrize("name", ["festoon", *(f"festoon.{name}" for name in NAMESPACES)])
def test_namespace_resolves_every_export(name):
    namespace = import_module(name)
    assert all(getattr(namespace, export) is not None for export in namespace.__all__)
    assert not hasattr(namespace, "no_such_name")


def test_import_festoon_loads_no_other_package():
    program = "import festoon, sys; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "frontend", "labels"} & set(modules)


@pytest.mark.parametrize("name", ["labels.py", "frontend.py", "labels/__init__.py"])
def test_import_festoon_names_shadowing_module(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).touch()
    (tmp_path / "job.py").write_text("import festoon")
    result = subprocess.run([sys.executable, tmp_path / "job.py"], capture_output=True, text=True)
    assert f"{tmp_path / name} hides Festoon's package" in result.stderr.splitlines()[-1]
