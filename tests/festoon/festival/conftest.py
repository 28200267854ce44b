"""Fixtures that run Festival with the plugin loaded."""

import subprocess
import sys

import pytest

from festoon.festival import quote_scheme_string


@pytest.fixture(scope="session")
def loader_path(stock_voice):
    command = [sys.executable, "-m", "festoon", "festival-plugin"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


@pytest.fixture
def run_text2wave(program, loader_path, tmp_path):
    def run_text2wave(text, *forms):
        options = [part for form in (loader_path, *forms) for part in ("-eval", form)]
        command = [program("text2wave"), *options, "-o", tmp_path / "a.wav"]
        return subprocess.run(command, input=text, capture_output=True, text=True, timeout=120)

    return run_text2wave


@pytest.fixture
def run_festival(program, loader_path, tmp_path):
    def run_festival(*forms, before_plugin=()):
        """Run `forms` in `tmp_path`, continuing after errors."""
        script = "\n".join([*before_plugin, f"(load {quote_scheme_string(loader_path)})", *forms])
        options = {"capture_output": True, "text": True, "timeout": 120, "check": True}
        return subprocess.run(
            [program("festival"), "--pipe"], input=script, cwd=tmp_path, **options
        )

    return run_festival
