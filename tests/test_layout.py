"""The layering: which packages may import which, and what a command loads."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
TOP_LEVEL = ["festoon_core", "frontend", "labels", "hts_questions", "festoon"]
NAMESPACES = {"labels", "prominence", "questions", "speech", "stages", "story", "voices"}

# Each layer in order, with exactly the layers that it imports besides festoon_core.
ALLOWED_IMPORTS = {
    "festoon_core": "",
    "frontend": "",
    "labels": "frontend",
    "hts_questions": "labels",
    "audio": "labels",
    "corpus": "frontend labels audio",
    "alignment": "frontend labels audio corpus",
    "synthesis": "frontend labels audio",
    "hmm": "frontend labels hts_questions audio corpus alignment synthesis",
    "neural": "frontend labels hts_questions audio alignment synthesis hmm",
    "voices": "frontend audio synthesis hmm neural",
    "story": "frontend labels audio synthesis voices",
    "listening": "frontend audio synthesis voices story",
    "workflows": "frontend labels hts_questions audio corpus alignment synthesis hmm neural"
    " voices story",
    "api": "frontend labels hts_questions synthesis hmm voices story listening workflows",
    "festival": "frontend labels audio synthesis voices api",
    "cli": "frontend labels hts_questions audio corpus synthesis hmm voices story listening"
    " workflows api festival",
}


def get_layer(module_name):
    """Return a top-level package, a subpackage of festoon, or "api" for a public namespace."""
    package, *submodules = module_name.removesuffix(".__init__").split(".")
    if package != "festoon":
        return package
    if not submodules or (len(submodules) == 1 and submodules[0] in NAMESPACES):
        return "api"
    return "cli" if submodules[0] == "__main__" else submodules[0]


def list_imports():
    """Yield the importing and the imported module's name for every import within the project."""
    for path in (path for package in TOP_LEVEL for path in (ROOT / package).rglob("*.py")):
        importer = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                assert not node.level, f"{importer} has a relative import"
                names = [f"{node.module}.{alias.name}" for alias in node.names]
                names = [name if is_module(name) else node.module for name in names]
            else:
                names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            for name in names:
                if name.split(".")[0] in (*TOP_LEVEL, "scripts", "tests"):
                    yield importer, name


def is_module(name):
    path = ROOT / name.replace(".", "/")
    return path.is_dir() or path.with_suffix(".py").is_file()


@pytest.fixture(scope="module")
def imports():
    return set(list_imports())


def test_layers_import_exactly_the_allowed_layers(imports):
    actual = {layer: set() for layer in ALLOWED_IMPORTS}
    for importer, imported in imports:
        actual[get_layer(importer)] |= {get_layer(imported)} - {get_layer(importer), "festoon_core"}
    assert actual == {layer: set(allowed.split()) for layer, allowed in ALLOWED_IMPORTS.items()}


def test_allowed_imports_point_to_earlier_layers():
    layers = list(ALLOWED_IMPORTS)
    for index, allowed in enumerate(ALLOWED_IMPORTS.values()):
        assert set(allowed.split()) <= set(layers[:index])


@pytest.mark.parametrize(
    ("arguments", "unused_packages"),
    [
        (["say", "Hello.", "-m", "witch", "-o", "a.wav"], ["story", "listening", "alignment"]),
        (["make-labels", "--text", "Hello."], ["alignment", "synthesis", "hmm", "voices"]),
        (["voices", "rank", "age=old"], ["synthesis", "hmm", "story"]),
    ],
)
def test_command_imports_only_its_packages(tmp_path, arguments, unused_packages):
    command = [sys.executable, "-v", "-m", "festoon", *arguments]
    log = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stderr
    assert "import 'festoon.cli'" in log
    assert [name for name in unused_packages if f"import 'festoon.{name}'" in log] == []


def test_only_neural_training_imports_pytorch():
    paths = (path for package in TOP_LEVEL for path in (ROOT / package).rglob("*.py"))
    importers = {
        path.parent for path in paths if re.search("(from|import) torch", path.read_text())
    }
    assert importers == {ROOT / "festoon/neural/training"}
