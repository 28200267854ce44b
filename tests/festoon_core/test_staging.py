"""The overwrite guard for output directories."""

import pytest

from festoon_core.errors import FestoonError, UsageError
from festoon_core.staging import stage_directory


def write_files(directory, files, retained_names=(), **options):
    with stage_directory(directory, ["full", "report"], **options) as staging:
        staging.retained_names.update(retained_names)
        for name, text in files.items():
            staging.write(name, text)


def read_files(directory):
    paths = (path for path in directory.rglob("[!.]*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_text() for path in paths}


def test_stage_directory_removes_stale_files_and_keeps_user_files(tmp_path):
    write_files(tmp_path, {"full/a": "1", "full/b": "1"})
    (tmp_path / "full/notes").write_text("notes")
    write_files(tmp_path, {"full/a": "2"})
    assert read_files(tmp_path) == {"full/a": "2", "full/notes": "notes"}


def test_stage_directory_keeps_retained_files_managed(tmp_path):
    write_files(tmp_path, {"full/a": "1", "full/b": "1"})
    write_files(tmp_path, {"full/a": "2"}, retained_names=["full/b"])
    assert read_files(tmp_path) == {"full/a": "2", "full/b": "1"}
    write_files(tmp_path, {"full/b": "3"})
    assert read_files(tmp_path) == {"full/b": "3"}


def test_stage_directory_replaces_edited_file_only_with_force(tmp_path):
    write_files(tmp_path, {"full/a": "1", "report": "1"})
    (tmp_path / "full/a").write_text("edited")
    with pytest.raises(FestoonError, match=r"full/a: .* --force"):
        write_files(tmp_path, {"full/a": "2", "report": "2"})
    assert read_files(tmp_path) == {"full/a": "edited", "report": "1"}
    write_files(tmp_path, {"full/a": "2"}, force=True)
    assert read_files(tmp_path) == {"full/a": "2"}


@pytest.mark.parametrize("name", ["report", "full/a", "full/notes"])
def test_stage_directory_never_replaces_input(tmp_path, name):
    write_files(tmp_path, {"full/a": "1", "report": "1"})
    (tmp_path / name).write_text("corrected")
    with pytest.raises(UsageError, match="also an input"):
        write_files(tmp_path, {name: "2"}, force=True, inputs=[tmp_path / name])
    assert read_files(tmp_path)[name] == "corrected"


def test_stage_directory_keeps_file_mode(tmp_path):
    write_files(tmp_path, {"full/a": "1"})
    (tmp_path / "full/a").chmod(0o600)
    write_files(tmp_path, {"full/a": "2"})
    assert (tmp_path / "full/a").stat().st_mode & 0o777 == 0o600


def test_stage_directory_rejects_directory_of_foreign_files(tmp_path):
    (tmp_path / "full").mkdir()
    (tmp_path / "full/foreign").write_text("foreign")
    with pytest.raises(FestoonError, match="not written by Festoon"):
        write_files(tmp_path, {"full/a": "1"})
    assert read_files(tmp_path) == {"full/foreign": "foreign"}


def test_stage_directory_changes_nothing_after_failure(tmp_path):
    write_files(tmp_path, {"full/a": "1"})
    with pytest.raises(RuntimeError), stage_directory(tmp_path, ["full"]) as staging:
        staging.write("full/a", "2")
        raise RuntimeError
    assert read_files(tmp_path) == {"full/a": "1"}


def test_stage_directory_rejects_concurrent_run(tmp_path):
    with stage_directory(tmp_path, ["full"]) as staging:
        staging.write("full/a", "first")
        with pytest.raises(FestoonError, match="another run"):
            write_files(tmp_path, {"full/a": "second"})
    assert read_files(tmp_path) == {"full/a": "first"}
