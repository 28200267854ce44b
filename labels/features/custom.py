"""Custom features: the decorator, and loading them from files and installed packages."""

import importlib
import inspect
import os
import sys
import traceback
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import chdir, contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Integral
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from festoon_core.errors import FestoonError
from festoon_core.text import read_bytes
from frontend.utterance import Utterance, Word
from labels.features.batch import Column, Level, UtteranceBatch, take_rows
from labels.features.declaration import (
    MAX_VALUES,
    Feature,
    FeatureValue,
    build_value_codes,
    validate_feature,
)

type ValueFunction = Callable[[Utterance], Iterable[FeatureValue | None]]

ENTRY_POINT_GROUP = "festoon.features"


class _FeatureFile(NamedTuple):
    """One execution of a user's file, with all that a worker needs to repeat it."""

    path: Path
    source: bytes
    working_directory: Path
    load_id: bytes
    """Unique, since the modules and data that `source` reads may change while it does not."""


_loaded_files: dict[Path, tuple[_FeatureFile, tuple[Feature, ...]]] = {}
_added_directories: list[str] = []
_sibling_module_names: set[str] = set()


class Syllable(NamedTuple):
    """The argument of a syllable-level feature. `position` is its index in the word."""

    phones: tuple[str, ...]
    stress: int
    """0 none, 1 primary, 2 secondary."""
    position: int
    word: Word


class Phone(NamedTuple):
    """The argument of a phone-level feature, never a pause. `position` indexes the syllable."""

    name: str
    position: int
    syllable: Syllable

    @property
    def word(self) -> Word:
        return self.syllable.word


class Phrase(NamedTuple):
    """The argument of a phrase-level feature. `position` is its index in the utterance."""

    words: list[Word]
    position: int


def _list_units(utterance: Utterance, level: Level) -> list[Any]:
    words = utterance.words
    match level:
        case "phone":
            return [
                Phone(name, position, syllable)
                for syllable in _list_units(utterance, "syllable")
                for position, name in enumerate(syllable.phones)
            ]
        case "syllable":
            return [
                Syllable(*syllable, position, word)
                for word in words
                for position, syllable in enumerate(word.syllables)
            ]
        case "word":
            return words
        case "phrase":
            stops = [index for index, word in enumerate(words[:-1], 1) if word.boundary]
            spans = zip([0, *stops], [*stops, len(words)], strict=True)
            return [Phrase(words[start:stop], index) for index, (start, stop) in enumerate(spans)]
        case "utterance":
            return [utterance]


@dataclass(frozen=True, eq=False)
class PythonColumn:
    """A `ColumnFunction` that calls `compute_values` for each utterance."""

    title: str
    level: Level
    values: Sequence[FeatureValue]
    compute_values: ValueFunction
    path: Path | None = None
    """The Python file or annotation table that declares the feature."""
    file: _FeatureFile | None = None

    def __call__(self, batch: UtteranceBatch) -> Column:
        value_codes = build_value_codes(self.values)
        codes: list[int] = []
        for utterance in batch.utterances:
            try:
                with redirect_stdout(sys.stderr):  # standard output may carry the labels
                    for value in self.compute_values(utterance):
                        if not isinstance(value, Hashable) or value not in value_codes:
                            raise FestoonError(f"returned {value!r}, which is not a declared value")
                        codes.append(value_codes[value])
            except Exception as error:
                name, cause = utterance.id or repr(utterance.text[:40]), _format_exception(error)
                raise FestoonError(f"{self.title}, utterance {name}: {cause}") from error
        column = np.array(codes, np.intp)
        return take_rows(column, batch.spoken_indices) if self.level == "phone" else column

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker executes the user's file itself, since its globals may not be picklable.
        if self.file:
            return _load_column, (self.file, self.title)
        return PythonColumn, (self.title, self.level, self.values, self.compute_values, self.path)


def _format_exception(error: Exception) -> str:
    """Format an exception from the user's code on one line, with its file and line number."""
    if isinstance(error, FestoonError):
        return str(error)
    if isinstance(error, SyntaxError):
        return f"SyntaxError: {error.msg} ({error.filename}:{error.lineno})"
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({frame.filename}:{frame.lineno})"


def declare_feature(
    key: str,
    name: str,
    level: Level,
    values: Iterable[FeatureValue],
    description: str,
    compute_values: ValueFunction,
    group: str,
    neighbours: bool = False,
    path: Path | None = None,
) -> Feature:
    """Return a validated feature; `compute_values` returns a value for each unit of `level`."""
    values = tuple(int(v) if isinstance(v, Integral) else v for v in islice(values, MAX_VALUES + 1))
    column = PythonColumn(f"feature {name} ({key})", level, values, compute_values, path)
    declared = Feature(key, name, level, values, description, column, group, neighbours=neighbours)
    validate_feature(declared)
    return declared


def feature(
    key: str,
    *,
    level: Level,
    values: Iterable[FeatureValue],
    neighbours: bool = False,
    group: str | None = None,
) -> Callable[[Callable[..., FeatureValue | None]], Feature]:
    """Declare the decorated function as a label field, written "/key:value".

    Args:
        key: The field's key, in ASCII letters and digits.
        level: The unit that the function receives. A second parameter receives the utterance.
        values: The values that the function may return, besides None for undefined.
        neighbours: Whether the previous and the next unit also get fields, keyed L... and R....
        group: The name that `--without` disables; by default the function's name.

    Returns:
        A decorator that replaces the function with its `Feature`.

    Raises:
        FestoonError: `key`, `level`, `values` or `group` is invalid.
    """

    def decorate_function(function: Callable[..., FeatureValue | None]) -> Feature:
        parameters = inspect.signature(function).parameters.values()
        required_count = sum(parameter.default is parameter.empty for parameter in parameters)

        def compute_values(utterance: Utterance) -> list[FeatureValue | None]:
            context = (utterance,) if required_count > 1 else ()
            return [function(unit, *context) for unit in _list_units(utterance, level)]

        name, description = function.__name__, " ".join((function.__doc__ or "").split())
        return declare_feature(
            key, name, level, values, description, compute_values, group or name, neighbours
        )

    return decorate_function


def load_feature_file(path: Path) -> tuple[Feature, ...]:
    """Execute the current content of the Python file `path`, and return its features."""
    try:
        source = read_bytes(path)
    except OSError as error:
        raise FestoonError(error.strerror or str(error), path) from None
    return _execute_file(_FeatureFile(path.resolve(), source, Path.cwd(), os.urandom(8)), path)


def _execute_file(file: _FeatureFile, location: Path) -> tuple[Feature, ...]:
    name = f"festoon_features_{zlib.crc32(bytes(file.path)):x}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file.path)
    try:
        with redirect_stdout(sys.stderr), _import_current_siblings(file.path.parent):
            exec(compile(file.source, file.path, "exec"), vars(module))
    except Exception as error:
        raise FestoonError(_format_exception(error), location) from error
    declared = _collect_features(module, location)
    features = tuple(
        replace(f, compute=replace(_get_column(f), path=file.path, file=file)) for f in declared
    )
    _loaded_files[file.path] = file, features
    return features


@contextmanager
def _import_current_siblings(directory: Path) -> Iterator[None]:
    """Let the block import the modules in `directory`, and not those of an earlier load."""
    for name in [name for name in sys.modules if name.split(".")[0] in _sibling_module_names]:
        del sys.modules[name]
    _sibling_module_names.clear()
    sys.path[:] = [entry for entry in sys.path if entry not in _added_directories]
    if str(directory) not in sys.path:
        _added_directories[:] = dict.fromkeys([str(directory), *_added_directories])
    sys.path += _added_directories
    importlib.invalidate_caches()
    # Cached bytecode would hide an edit that keeps a file's size and its time in whole seconds.
    old_names, old_flag, sys.dont_write_bytecode = set(sys.modules), sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = old_flag
        for name in sys.modules.keys() - old_names:
            spec = getattr(sys.modules[name], "__spec__", None)
            paths = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
            if {str(directory / name), str(directory / f"{name}.py")} & {*paths}:
                _sibling_module_names.add(name)


def load_installed_features() -> list[Feature]:
    """Return the features of every installed package with a `festoon.features` entry point."""
    from importlib.metadata import entry_points

    features: list[Feature] = []
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        source = f"entry point {entry.name} ({entry.value})"
        try:
            target = entry.load()
        except Exception as error:
            raise FestoonError(_format_exception(error), source) from error
        features += _collect_features(target, source)
    return features


def _collect_features(target: object, source: Path | str) -> list[Feature]:
    members = vars(target).values() if isinstance(target, ModuleType) else [target]
    if features := [*dict.fromkeys(member for member in members if isinstance(member, Feature))]:
        return features
    raise FestoonError("declares no feature; decorate a function with @festoon.feature", source)


def _get_column(custom_feature: Feature) -> PythonColumn:
    assert isinstance(custom_feature.compute, PythonColumn)
    return custom_feature.compute


def _load_column(file: _FeatureFile, title: str) -> PythonColumn:
    loaded_file, features = _loaded_files.get(file.path, (None, ()))
    if loaded_file != file:
        with chdir(file.working_directory):
            features = _execute_file(file, file.path)
    return next(column for column in map(_get_column, features) if column.title == title)
