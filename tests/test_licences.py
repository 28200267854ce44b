"""NOTICE, the licence files and the package metadata agree with what is bundled."""

import re
import tomllib

MODEL_SUFFIXES = {".gz", ".htsvoice", ".nnvoice", ".npz", ".onnx", ".table"}


def test_licence_expression_matches_notice_and_files(repository_root):
    project = tomllib.loads((repository_root / "pyproject.toml").read_text())["project"]
    credited = set(re.findall(r"\[([\w.-]+)\]", (repository_root / "NOTICE").read_text()))
    assert set(project["license"].split(" AND ")) == {"MIT", *credited}
    assert {path.stem for path in (repository_root / "LICENSES").iterdir()} == credited


def test_notice_names_every_bundled_model(repository_root):
    notice = (repository_root / "NOTICE").read_text()
    paths = (
        path for name in ("festoon", "frontend") for path in (repository_root / name).rglob("*")
    )
    names = {path.name for path in paths if path.suffix in MODEL_SUFFIXES}
    assert len(names) > 10
    assert [name for name in names if name not in notice] == []
