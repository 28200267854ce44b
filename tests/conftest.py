"""Fixtures for the public data and the reference programs. In CI, a missing one is a failure."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
STOCK_VOICE = Path(
    "/usr/share/festival/voices/us/cmu_us_slt_arctic_hts/hts/cmu_us_slt_arctic_hts.htsvoice"
)


def skip_unless(is_available, requirement):
    if not is_available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {requirement}")


@pytest.fixture(scope="session")
def repository_root():
    return ROOT


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def data():
    """The directory of public data."""
    directory = Path(os.environ.get("FESTOON_DATA", ROOT.parent / "shared" / "data"))
    skip_unless(directory.is_dir(), "the public data; set FESTOON_DATA to its directory")
    return directory


@pytest.fixture(scope="session")
def program():
    """A function that finds a reference program, as in `program("hts_engine")`."""

    def find_program(name):
        skip_unless(shutil.which(name), f"the program {name}")
        return shutil.which(name)

    return find_program


@pytest.fixture(scope="session")
def stock_voice():
    skip_unless(STOCK_VOICE.exists(), "Debian's festvox-us-slt-hts")
    return STOCK_VOICE


@pytest.fixture(scope="session", autouse=True)
def private_directories(tmp_path_factory):
    """Keep the tests out of the user's own cache, voices and record of written files."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.setenv("FESTOON_VOICES", str(tmp_path_factory.mktemp("voices")))
        yield
