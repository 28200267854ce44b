"""The utterances that the plugin builds in Festival, and the edits that hooks make to them."""

import pytest
import soundfile

import festoon
from festoon.festival import quote_scheme_string
from festoon.labels import layout, tabulate
from frontend.en.phones import EN_US_PHONES
from labels.dialects import convert_dialect
from labels.formats.est import parse_est
from labels.formats.utt import read_utt
from labels.label import read_labels

TEXTS = [
    'Zoë\'s *well-known* "007" costs $1.50; is it (exit 1) or C:\\new?',
    "Hmm... John wanted Kate, not Paul. Understanding it, they left — twice!",
    '<speak>Go <break time="1s"/> <emphasis>on</emphasis> &amp; on</speak>',
]


def test_hts_dump_feats_gives_festoon_labels(run_festival, tmp_path):
    calls = (
        f'(hts_dump_feats (utt.save (SynthText {quote_scheme_string(text)}) "{n}.utt") nil "{n}")'
        for n, text in enumerate(TEXTS)
    )
    assert run_festival('(voice_festoon "kal_diphone")', *calls).stderr == ""
    utterances = [festoon.FrontEnd().utterance(text) for text in TEXTS]
    for index, utterance in enumerate(utterances):
        expected = tabulate([utterance], layout("festival", plain=True)).contexts
        assert (tmp_path / str(index)).read_text().split()[2::3] == expected

    relations = parse_est((tmp_path / "0.utt").read_text(), "0.utt")
    tokens = [node.item["name"] for node in relations["Token"]]
    assert tokens[:5] == ["Zoë's", "well-known", "007", "costs", "$1.50"]
    for node, word in zip(relations["Word"], utterances[0].words, strict=True):
        features = {name.removeprefix("festoon_"): value for name, value in node.item.items()}
        assert (features["emphasis"], features["dependency"]) == (word.emphasis, word.deprel)
        assert (int(features["accent"]), int(features["head"]) - 1) == (word.accent, word.head)
        assert float(features["uncertainty"]) == pytest.approx(word.uncertainty, abs=1e-4)
    roots = [word.text for word in utterances[0].words if word.head < 0]
    assert [node.item["name"] for node in relations["Dependency"]] == roots


def test_saved_times_match_waveform(run_festival, tmp_path):
    voices = ["kal_diphone", "cmu_us_slt_arctic_hts", "bdl"]
    forms = (
        f"""(voice_festoon '{voice}) (set! utt (SynthText "Go, now."))
        (utt.save.wave (utt.save.segs (utt.save.words utt "{voice}.words") "{voice}.segs")
                       "{voice}.wav")"""
        for voice in voices
    )
    assert run_festival(*forms).stderr == ""
    for voice in voices:
        words, segments = (
            list(map(float, (tmp_path / f"{voice}.{suffix}").read_text().split()[1::3]))
            for suffix in ("words", "segs")
        )
        assert 0 < words[0] < words[1] == segments[-2]
        duration = soundfile.info(tmp_path / f"{voice}.wav").duration
        assert segments[-1] == pytest.approx(duration, abs=0.04)


def test_hook_edits_are_spoken(run_festival, tmp_path):
    result = run_festival(
        '(voice_festoon "bdl")',
        "(define (get_item utt relation index) (nth index (utt.relation.items utt relation)))",
        """(set! postlex_rules_hooks (lambda (utt) (item.set_name (get_item utt 'Segment 1) "n")
             (item.insert (get_item utt 'Segment 2) '(pau)) utt))""",
        """(utt.save.wave (utt.save (SynthText "Go on.") "edited.utt") "edited.wav")""",
        "(set! postlex_rules_hooks nil)",
        """(utt.save.wave (Wave_Synth (utt.load nil "edited.utt")) "loaded.wav")""",
        """(set! after_analysis_hooks (list (lambda (utt)
             (item.set_feat (get_item utt 'Word 1) "festoon_emphasis" emphasis) utt)))""",
        """(set! emphasis "A") (utt.save.wave (SynthText "Go home.") "emphatic.wav")""",
        """(set! emphasis "loud") (SynthText "Go home.")""",
    )
    assert result.stderr.count("ERROR") == 1 and "must be 0, A or B, got 'loud'" in result.stderr
    edited = read_utt(tmp_path / "edited.utt")
    assert edited.words[0].syllables[0].phones == ("n", "ow") and edited.words[0].pauses == 1
    duration = soundfile.info(tmp_path / "edited.wav").duration
    assert edited.phone_ends[-1] == pytest.approx(duration) and len(edited.phone_ends) == 7
    assert soundfile.info(tmp_path / "loaded.wav").duration == duration
    expected = festoon.say("Go *home*.", "bdl").samples
    assert soundfile.read(tmp_path / "emphatic.wav")[0] == pytest.approx(expected, abs=1e-3)


def test_tts_file_passes_tokens_to_hooks(run_festival, tmp_path):
    (tmp_path / "a.txt").write_text("It costs *$5*. Pay Ann.")
    result = run_festival(
        '(voice_festoon "kal_diphone")',
        """(define (rename_token utt)
             (item.set_name (utt.relation.first utt 'Token) (car (set! names (cdr names)))) utt)""",
        """(define (print_words utt) (print (utt.features utt 'Word '(name festoon_emphasis))))""",
        """(set! names '(nil "He" "Pay"))""",
        "(set! tts_hooks (list rename_token utt.synth print_words))",
        '(tts_file "a.txt" nil)',
    )
    expected = ["((He 0) (costs 0) (five A) (dollars A))", "((Pay 0) (Ann 0))"]
    assert result.stdout.replace('"', "").splitlines() == expected


def test_labels_follow_edited_stress_accents_and_phrases(run_festival, tmp_path):
    result = run_festival(
        "(voice_cmu_us_slt_arctic_hts) (voice_festoon)",
        """(set! hts_synth_pre_hooks (lambda (utt)
             (item.set_feat (nth 1 (utt.relation.items utt 'Syllable)) "stress" 1)
             (item.delete (utt.relation.first utt 'IntEvent))
             (item.set_name (utt.relation.first utt 'Phrase) "B")
             utt))""",
        """(hts_dump_feats (SynthText "Open it. Go home.") nil "expected")""",
        '(system "cp $FESTOON_DIRECTORY/labels actual")',
    )
    assert result.stderr == ""
    actual = convert_dialect(read_labels(tmp_path / "actual"), "hts", "festival", EN_US_PHONES)
    stock_fields = [label.context.partition("/K")[0].partition("/LK")[0] for label in actual]
    assert stock_fields == (tmp_path / "expected").read_text().split()[2::3]
    assert "/B:1-0-" in stock_fields[1] and "/B:1-0-" in stock_fields[2]
