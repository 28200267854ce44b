"""The disk cache and its keys."""

import os
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from festoon_core.cache import DiskCache, open_cache
from festoon_core.errors import FestoonError
from festoon_core.fingerprint import compute_fingerprint

ARRAYS = arrays(st.sampled_from(["<f4", "<i2", "<f8", "?"]), array_shapes(min_side=0, max_side=3))
VALUES = st.recursive(
    st.integers() | st.text() | st.booleans() | ARRAYS,
    lambda children: st.lists(children) | st.dictionaries(st.text(), children),
    max_leaves=8,
)


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return DiskCache(tmp_path_factory.mktemp("cache") / "entries")


@given(values=st.lists(VALUES, max_size=3))
def test_cache_round_trips_values(cache, values):
    cache.store_values("key", values)
    assert cache.has_entry("key")
    assert compute_fingerprint(list(cache.load_values("key"))) == compute_fingerprint(values)


@given(data=st.data())
def test_cache_treats_corrupt_entry_as_missing(cache, data):
    cache.store_value("corrupt", {"samples": np.arange(5)})
    [path] = cache.directory.glob("*corrupt")
    content = bytearray(path.read_bytes())
    index = data.draw(st.integers(0, len(content) - 1))
    content[index] ^= 0x40
    path.write_bytes(data.draw(st.sampled_from([content, content[:index]])))
    assert cache.load_value("corrupt") is None
    assert not cache.has_entry("corrupt")


def test_cache_rejects_objects(cache):
    with pytest.raises(TypeError):
        cache.store_value("objects", np.array([{}, []], object))
    with pytest.raises(FestoonError, match="run again"):
        list(cache.load_values("objects"))


def test_cache_is_private_under_permissive_umask(tmp_path):
    umask = os.umask(0)
    try:
        DiskCache(tmp_path / "cache").store_value("key", "a transcript")
        DiskCache(tmp_path / "cache").ensure_file("key", ".scm", lambda path: path.write_text("a"))
    finally:
        os.umask(umask)
    assert [path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")] == [0, 0, 0]


def test_evict_entries_removes_least_recently_used_only(tmp_path):
    cache = DiskCache(tmp_path, max_bytes=2500)
    (tmp_path / "notes.txt").write_text("x" * 5000)
    for timestamp, key in enumerate("abcd"):
        cache.store_value(key, "x" * 1000)
        os.utime(next(tmp_path.glob(f"*-{key}")), (timestamp, timestamp))
    cache.load_value("a")
    cache.evict_entries()
    assert [key for key in "abcd" if cache.has_entry(key)] == ["a", "d"]
    assert (tmp_path / "notes.txt").exists()


def test_open_cache_works_without_writable_home(tmp_path, monkeypatch):
    (tmp_path / "home").write_text("not a directory")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home/.cache"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    open_cache("lines").store_value("key", 1)
    assert open_cache("lines").load_value("key") == 1


def test_compute_fingerprint_distinguishes_content_and_structure():
    @dataclass
    class Point:
        x: int

    large = np.zeros(10_000)
    edited = np.where(np.arange(10_000) == 5000, 1.0, 0.0)
    values = [1, "1", 1.5, [1], [[1]], ["a", "b"], ["a,b"], {"a": 1}, {"a": 2}, Point(1), Point(2)]
    values += [None, large, edited, large.reshape(2, -1), large.astype(np.int64)]
    assert len(set(map(compute_fingerprint, values))) == len(values)
