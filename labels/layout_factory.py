"""The layout that a user requests, with custom features loaded from files and packages."""

from collections.abc import Iterable
from pathlib import Path

from festoon_core.errors import UsageError
from frontend.en.phones import EN_US_PHONES
from frontend.language import PhoneSet
from labels.features.custom import load_feature_file, load_installed_features
from labels.features.declaration import Feature
from labels.layout import Layout, make_layout

type FeatureSource = Feature | Path | str


def layout(
    dialect: str = "hts",
    *,
    plain: bool = False,
    features: Iterable[FeatureSource] | FeatureSource = (),
    without: Iterable[str] | str = (),
    phone_set: PhoneSet = EN_US_PHONES,
) -> Layout:
    """Select the fields of labels: the built-in ones, those of installed packages, and `features`.

    Args:
        dialect: "hts", "festival", "hts-demo" or "merlin".
        plain: Whether to keep only the 53 stock fields.
        features: Declared features, Python files, or tables of word annotations.
        without: Feature groups, or single keys, to disable.
        phone_set: The phones of the utterances to be labelled.

    Returns:
        The validated layout.

    Raises:
        FestoonError: An argument is invalid, or a feature cannot be loaded.
    """
    sources = [features] if isinstance(features, Feature | Path | str) else features
    without = [without] if isinstance(without, str) else without
    custom_features = [feature for source in sources for feature in _load_features(source)]
    if plain and custom_features:
        raise UsageError("plain labels have no extra fields: drop either --plain or --features")
    installed_features = [] if plain else load_installed_features()
    return make_layout(dialect, plain, without, installed_features + custom_features, phone_set)


def _load_features(source: FeatureSource) -> Iterable[Feature]:
    if isinstance(source, Feature):
        return [source]
    if Path(source).suffix.lower() == ".py":
        return load_feature_file(Path(source))
    from labels.features.annotations import read_annotations

    return read_annotations(Path(source))
