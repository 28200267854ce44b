"""The plugin's server, alone and inside Festival."""

import io
import os
import subprocess
import sys

import pytest
import soundfile

import festoon
from festoon.festival import quote_scheme_string
from festoon.festival.server import PluginServer
from festoon.labels import layout, tabulate
from festoon.voices.bundled import get_bundled_path
from labels.formats.utt import read_utt

TEXT = 'Zoë wanted *the red. Blue one*, "(exit 0)" $HOME. It was C:\\new, not `that`.'
SELECT_HMM_VOICE = f"(voice_festoon {quote_scheme_string(get_bundled_path('slt'))})"
PRINT_LABELS = (
    '(set! hts_synth_post_hooks (list (lambda (utt) (system "cat $FESTOON_DIRECTORY/labels") utt)))'
)


def make_label_text(utterances):
    return "".join(tabulate([utterance], layout()).text(0) for utterance in utterances)


def make_request_sender(directory, model=None):
    server = PluginServer(festoon.FrontEnd(), layout(), lambda utterance: None, model)

    def send_request(request, text=""):
        """Return the reply, after an empty answer to any lookup."""
        (directory / "input").write_text(text)
        replies = io.BytesIO()
        server.serve_requests(directory, io.BytesIO(f"{request}\n".encode()), replies)
        return replies.getvalue().decode().splitlines()[-1]

    return send_request


def test_server_answers_requests(tmp_path):
    send_request = make_request_sender(tmp_path)
    assert send_request("voice", f"{tmp_path}\nslt").endswith('.htsvoice")')
    assert send_request("voice", f"{tmp_path}\nabsent").startswith('("error" ')
    assert "restarted" in send_request("next")
    for request, word in (("document", "Go"), ("next", "No")):
        assert send_request(request, "Go. No.") == '("ok" "utterance")'
        assert [w.text for w in read_utt(tmp_path / "utterance").words] == [word]
    assert send_request("next") == '("ok")'


def test_text2wave_speaks_festoon_labels(run_text2wave, tmp_path):
    result = run_text2wave(TEXT, SELECT_HMM_VOICE, PRINT_LABELS)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == make_label_text(festoon.FrontEnd().document(TEXT))
    assert soundfile.info(tmp_path / "a.wav").duration > 4


def test_festival_recovers_from_error_and_restores_its_front_end(run_festival):
    result = run_festival(
        f"{SELECT_HMM_VOICE} {PRINT_LABELS}",
        '(SynthText "<speak><unknown/></speak>")',
        f"(SynthText {quote_scheme_string(TEXT)})",
        "(set! hts_synth_post_hooks nil) (voice_cmu_us_slt_arctic_hts)",
        '(print (item.name (utt.relation.first (SynthText "Festival") \'Word)))',
    )
    assert "SIOD ERROR: Festoon: " in result.stderr
    assert result.stdout == make_label_text([festoon.FrontEnd().utterance(TEXT)]) + '"Festival"\n'


@pytest.mark.parametrize("name", ["slt", "kathleen"])
def test_voice_festoon_selects_bundled_voice_by_name(run_text2wave, tmp_path, name):
    assert run_text2wave("Good morning.", f'(voice_festoon "{name}")').returncode == 0
    samples, sample_rate = soundfile.read(tmp_path / "a.wav")
    assert sample_rate == 16_000 and 0.02 < abs(samples).max() < 1


@pytest.mark.parametrize(
    ("text", "forms", "message"),
    [
        ("你好", ["(voice_festoon)"], "你好"),
        ("", ["(voice_festoon)"], "no text"),
        ("Hello.", [f"(voice_festoon {quote_scheme_string(__file__)})"], "test_plugin"),
        ("Hello.", ['(set! festoon_command "exit 3")', "(voice_festoon)"], "process has exited"),
    ],
)
def test_text2wave_fails_on_server_error(run_text2wave, text, forms, message):
    result = run_text2wave(text, *forms)
    assert result.returncode == 1 and message in result.stderr and "Traceback" not in result.stderr


def test_lex_add_entry_overrides_pronunciations(run_festival):
    def print_phones(text):
        return f'(print (mapcar item.name (utt.relation.items (SynthText "{text}") \'Segment)))'

    result = run_festival(
        "(voice_festoon)",
        print_phones("Cat's SQL, Nasa."),
        """(lex.add.entry '("cat" nil (((k uw t) 1))))""",
        """(lex.add.entry '("invalid" nil (((qq) 1))))""",
        """(lex.add.entry '("record" n (((n aa) 1))))""",
        """(lex.add.entry '("record" v (((v iy) 1))))""",
        print_phones("Cat."),
        print_phones("We record the record."),
        print_phones("Invalid, invalid."),
        before_plugin=[
            """(lex.add.entry '("cat" nil (((k iy t) 1))))""",
            """(lex.add.entry '("sql" nil (((s iy) 1) ((k w ax l) 0))))""",
        ],
    )
    first, second, homographs, _ = result.stdout.replace('"', "").splitlines()
    assert first.startswith("(pau k iy t s s iy k w ax l ") and second == "(pau k uw t pau)"
    assert first.endswith(" n ae s ax pau)")  # not Festival's own addendum, n ae s ae
    assert homographs == "(pau w iy v iy dh ax n aa pau)"
    assert result.stderr.count("invalid") == 1


def test_speed_follows_voice_and_duration_stretch(run_festival):
    print_length = """(print (count_samples (SynthText "The birch canoe slid on.")))"""
    result = run_festival(
        "(define (count_samples utt) (get_param 'num_samples (wave.info (utt.wave utt)) 0))",
        "(voice_cmu_us_slt_arctic_hts)",
        """(set! hts_engine_params (cons '("-r" 0.5) hts_engine_params))""",
        "(voice_festoon)",
        print_length,
        "(Parameter.set 'Duration_Stretch 1.5)",
        print_length,
        """(voice_festoon (get_param "-m" hts_engine_params nil))""",
        print_length,
    )
    slow, stretched, default = map(float, result.stdout.split())
    assert (slow / default, stretched / slow) == pytest.approx((2, 1.5), rel=0.05)


def test_text_without_words_gives_empty_utterance(run_festival, run_text2wave):
    texts = ("...", "", "😀", "Go.")
    forms = (f'(print (length (utt.relation.items (SynthText "{x}") \'Segment)))' for x in texts)
    result = run_festival('(voice_festoon "kal_diphone")', *forms)
    assert result.stdout.split() == ["0", "0", "0", "4"] and "😀" in result.stderr
    assert run_text2wave("...", "(voice_festoon)").returncode == 0


def test_plugin_runs_without_writable_home(program, stock_voice, tmp_path):
    (tmp_path / "file").touch()
    environment = {name: value for name, value in os.environ.items() if "XDG_" not in name}
    environment |= {"HOME": str(tmp_path / "file/home"), "TMPDIR": str(tmp_path)}
    options = {"env": environment, "capture_output": True, "text": True, "check": True}
    loader = subprocess.run([sys.executable, "-m", "festoon", "festival-plugin"], **options).stdout
    forms = ["-eval", loader.strip(), "-eval", '(voice_festoon "bdl")']
    subprocess.run([program("text2wave"), *forms, "-o", tmp_path / "a.wav"], input="Go.", **options)
    assert soundfile.info(tmp_path / "a.wav").duration > 0.3


def test_voice_festoon_works_as_default_voice(program, loader_path, tmp_path):
    settings = f"(load {quote_scheme_string(loader_path)}) (set! voice_default 'voice_festoon)"
    (tmp_path / ".festivalrc").write_text(settings)
    form = """(print (utt.features (SynthText "Go.") 'Syllable '(syl_vowel)))"""
    environment = os.environ | {"HOME": str(tmp_path)}
    stdout = subprocess.check_output([program("festival"), "-b", form], env=environment, text=True)
    assert stdout == '(("ow"))\n'


def test_voice_festoon_keeps_neural_recipe_when_selected_again(run_text2wave, tmp_path):
    assert run_text2wave("Go on.", '(voice_festoon "giant")', "(voice_festoon)").returncode == 0
    assert soundfile.info(tmp_path / "a.wav").duration == festoon.say("Go on.", "giant").seconds


@pytest.mark.parametrize(("model", "is_synthesized"), [(None, True), ("hmm", False)])
def test_server_leaves_only_hmm_voices_to_festival(tmp_path, model, is_synthesized):
    send_request = make_request_sender(tmp_path, model)
    requests = {"voice": f"{tmp_path}\nbdl", "utterance": "*Go*.", "synthesize": f"{tmp_path}\n1"}
    for request, text in requests.items():
        assert send_request(request, text).startswith('("ok"')
    assert (tmp_path / "wave").exists() == is_synthesized


def test_text2wave_applies_prosody_markup(run_text2wave, tmp_path):
    span = '<voice name="bdl"><prosody rate="50%">on.</prosody></voice>'
    text = f'<speak>Go <break time="2s"/>{span}</speak>'
    assert run_text2wave(text, '(voice_festoon "slt")').returncode == 0
    assert soundfile.info(tmp_path / "a.wav").duration == festoon.say(text).seconds
    result = run_text2wave(text.replace("bdl", "/dev/zero"), "(voice_festoon)")
    assert result.returncode == 1 and "not a regular voice file" in result.stderr
