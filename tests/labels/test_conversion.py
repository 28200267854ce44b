from itertools import pairwise

from hypothesis import given, strategies as st

from labels.conversion import convert_labels
from labels.label import Label, read_labels
from labels.states import convert_to_phone_level, convert_to_state_level


def test_phone_level_matches_nnmnkwii_labels(data):
    directory = data / "hts/nnmnkwii"
    actual = convert_labels(read_labels(directory / "arctic_a0009_state.lab"), level="phone")
    assert actual == read_labels(directory / "arctic_a0009_phone.lab")


@given(st.lists(st.integers(0, 400), min_size=2, unique=True).map(sorted))
def test_state_level_partitions_each_phone(frames):
    phones = [Label("a", 50_000 * start, 50_000 * end) for start, end in pairwise(frames)]
    states = convert_to_state_level(phones)
    assert convert_to_phone_level(states) == phones
    assert all(first.start < first.end == second.start for first, second in pairwise(states))


def test_convert_labels_combines_conversions(utt_records):
    labels = convert_labels(utt_records[0].labels, "merlin", "state", mono=True, times=False)
    assert labels[:6] == [*(Label("sil", state=n) for n in range(2, 7)), Label("ao", state=2)]
