"""The examples in the manual run, page by page, in the order in which they stand."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAGES_WITH_EXAMPLES = [page for page in PAGES if re.search("```(sh|python)", page.read_text())]
# A block that follows a file's name and a colon is that file's content.
BLOCK = re.compile(r"(?:`([\w.-]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES_WITH_EXAMPLES, ids=lambda page: page.name)
def test_manual_examples_run(page, tmp_path, program, request):
    examples = "".join(code for _, _, code in BLOCK.findall(page.read_text()))
    for name in re.findall(r"\b(hts_engine|text2wave) ", examples):
        program(name)
    if "/usr/share/festival" in examples or "text2wave" in examples:
        request.getfixturevalue("stock_voice")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    runners = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}
    example_count = 0
    for name, language, code in BLOCK.findall(page.read_text()):
        if name:
            (tmp_path / name).write_text(code)
        elif language in runners:
            result = subprocess.run(
                [*runners[language], code],
                cwd=tmp_path,
                env=os.environ | {"PATH": path},
                capture_output=True,
                text=True,
            )
            assert result.returncode == 0, f"{code}\n{result.stderr}"
            example_count += 1
    assert example_count


def test_manual_links_resolve():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
