from dataclasses import replace

import numpy as np
import pytest

import festoon
from festoon.hmm.voice import VoiceMetadata
from festoon.speech import draw, load_speaker, say, stream, write_voice
from festoon.synthesis.utterances import speak_utterance, speak_utterances
from hts_questions.question import Question

FRAME_SECONDS = 0.005


def get_duration(timing):
    return timing.end - timing.start


def get_samples(speech, start, end):
    return speech.samples[round(start * speech.sample_rate) : round(end * speech.sample_rate)]


@pytest.mark.parametrize("prefix", ["Wait", "Wait."])
@pytest.mark.parametrize(("milliseconds", "speed"), [(700, 1), (12, 1), (3000, 1.5)])
def test_break_is_accurate_to_one_frame(prefix, milliseconds, speed):
    speech = say(f'<speak>{prefix} <break time="{milliseconds}ms"/> Now go.</speak>', speed=speed)
    start, end = speech.words[0].end, speech.words[1].start
    assert end - start == pytest.approx(milliseconds / 1000, abs=FRAME_SECONDS)
    if milliseconds > 100:
        assert abs(get_samples(speech, start + 0.1, end - 0.1)).max() < 0.005  # room tone


@pytest.mark.parametrize(
    ("pitches", "scale", "hertz"),
    [
        (["150Hz"], 0, 150),
        (["+30Hz"], 1, 30),
        (["100Hz", "+12st"], 0, 200),
        (["+10Hz", "+50%", "-5Hz"], 1.5, 10),
        (["300Hz", "default"], 1, 0),
    ],
)
def test_pitch_in_hertz_holds_for_a_low_voice(pitches, scale, hertz):
    def measure_hertz(text):
        return np.exp(np.nanmean(np.log(say(text, "bdl").pitch[:, 1])))

    tags = "".join(f'<prosody pitch="{pitch}">' for pitch in pitches)
    actual = measure_hertz(f"{tags}We were away.{'</prosody>' * len(pitches)}")
    assert actual == pytest.approx(scale * measure_hertz("We were away.") + hertz, rel=0.01)


def test_prosody_applies_only_to_enclosed_words():
    plain = say("<speak>We saw a yellow moon tonight.</speak>")
    element = '<prosody rate="50%" pitch="+4st" volume="-12dB">yellow</prosody>'
    marked = say(f"<speak>We saw a {element} moon tonight.</speak>")
    assert get_duration(marked.words[3]) == pytest.approx(
        2 * get_duration(plain.words[3]), abs=0.02
    )
    assert get_duration(marked.words[4]) == pytest.approx(get_duration(plain.words[4]))

    def measure_pitch_and_level(speech):
        _, start, end = speech.words[3]
        hertz = speech.pitch[round(start / FRAME_SECONDS) : round(end / FRAME_SECONDS), 1]
        rms = get_samples(speech, start, end).std()
        return np.array([12 * np.log2(np.nanmedian(hertz)), 20 * np.log10(rms)])

    difference = measure_pitch_and_level(marked) - measure_pitch_and_level(plain)
    assert difference == pytest.approx([4, -12], rel=0.25)


def test_timings_are_contiguous_across_sentences():
    speech = say('<speak>One fell. Two <mark name="m"/> rose. Three.<mark name="z"/></speak>')
    words, phones = speech.words, speech.phones
    assert [word.name for word in words] == ["One", "fell", "Two", "rose", "Three"]
    assert [mark[:2] for mark in speech.marks] == [("m", words[3].start), ("z", words[4].end)]
    assert [phone.start for phone in phones] == [0, *(phone.end for phone in phones[:-1])]
    assert phones[-1].end == speech.seconds


def test_voice_element_resamples_to_main_voice(small_voice, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_voice(path := tmp_path / "other.htsvoice", replace(small_voice, sample_rate=22050))
    plain = say("<speak>She said hello there to me.</speak>", small_voice)
    mixed = say(
        f'<speak>She said <voice name="{path}">hello there</voice> to me.</speak>', small_voice
    )
    ratios = [
        get_duration(a) / get_duration(b) for a, b in zip(mixed.words, plain.words, strict=True)
    ]
    assert ratios == pytest.approx([1, 1, 16000 / 22050, 16000 / 22050, 1, 1], abs=0.01)
    assert (mixed.sample_rate, mixed.phones[-1].end) == (16000, mixed.seconds)


def test_speak_utterances_is_independent_of_batch():
    front_end, speaker = festoon.FrontEnd(), load_speaker()
    utterances = [front_end.utterance(text) for text in ("Go.", "Not *now*, Tom.", "Why not?")]
    for utterance, batched in zip(utterances, speak_utterances(utterances, speaker), strict=True):
        assert np.array_equal(speak_utterance(utterance, speaker).samples, batched.samples)


def test_say_equals_concatenated_stream():
    chunks = list(stream("One fell. Two rose."))
    assert len(chunks) == 2
    concatenated = np.concatenate([chunk.samples for chunk in chunks])
    assert np.array_equal(concatenated, say("One fell. Two rose.").samples)


def test_say_labels_in_recorded_dialect(plain_voice):
    voice = replace(plain_voice, metadata=VoiceMetadata("merlin"))
    assert say("Go *on*.", voice).phones[0].name == "sil"


def test_say_rejects_voice_with_other_phones(small_voice):
    question = Question("C-Japanese", ("*-a+*", "*-cl+*", "*-ky+*", "*-N+*"))
    voice = replace(small_voice, duration=replace(small_voice.duration, questions=(question,)))
    with pytest.raises(festoon.FestoonError, match="not English"):
        say("Hello.", voice)


def test_draw_labels_words():
    axes = draw(say("Two rose.")).axes[0]
    assert [label.get_text() for label in axes.child_axes[0].get_xticklabels()] == ["Two", "rose"]
