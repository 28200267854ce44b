"""Festival's own voices behind the plugin, and Festival's server mode."""

import socket
import subprocess
from contextlib import ExitStack

import numpy as np
import pytest
import soundfile

from labels.formats.utt import read_utt
from scripts.evaluate.festival_plugin import EMPHASIS_SENTENCES, VOICES, measure_emphasis


@pytest.mark.parametrize("voice", VOICES)
def test_emphasis_lengthens_and_raises_word(program, stock_voice, tmp_path, voice):
    program("festival")
    [(duration_ratio, semitones)] = measure_emphasis(voice, EMPHASIS_SENTENCES[:1], tmp_path)
    assert duration_ratio > 1.25 and semitones > 2


def test_diphone_voice_applies_parameters_and_markup(run_festival, tmp_path):
    def save_speech(name, markup):
        utterance = f'(SynthText "<speak>{markup}</speak>")'
        return f'(utt.save.wave (utt.save {utterance} "{name}.utt") "{name}.wav")'

    result = run_festival(
        '(voice_festoon "kal_diphone") (voice_festoon)',
        save_speech("plain", "Go on now"),
        save_speech("slow", "<prosody rate='50%'>Go on now</prosody>"),
        save_speech("quiet", "<prosody volume='-6dB'>Go on now</prosody>"),
        save_speech("break", "<break time='0s'/>Go<break time='2s'/><voice name='bdl'>on</voice>"),
        "(Parameter.set 'Duration_Stretch 2.2)",
        save_speech("stretched", "Go on now"),
    )
    assert result.stderr == 'Festoon: left out <voice name="bdl">\n'
    ends = {path.stem: read_utt(path).phone_ends for path in tmp_path.glob("*.utt")}
    spoken = {name: times[-2] - times[0] for name, times in ends.items()}
    assert [spoken["slow"], spoken["stretched"]] == pytest.approx([2 * spoken["plain"]] * 2, 0.03)
    assert np.diff(ends["break"], prepend=0)[[0, 3]] == pytest.approx([0, 2], abs=0.01)
    plain, quiet = (soundfile.read(tmp_path / f"{name}.wav")[0] for name in ("plain", "quiet"))
    assert quiet.std() / plain.std() == pytest.approx(0.5, abs=0.05)


def test_voice_festoon_rejects_other_phone_set(run_festival):
    result = run_festival(
        """(define (voice_british) (voice_kal_diphone) (require 'mrpa_phones)
             (PhoneSet.select 'mrpa) (set! current-voice 'british))""",
        """(define (voice_bdl) (voice_festoon "bdl"))""",
        '(voice_festoon "bdl") (print (unwind-protect (voice_festoon "british") current-voice))',
        """(voice_british) (voice_festoon "bdl")""",
        """(print (utt.features (SynthText "Hot.") 'Syllable '(syl_vowel)))""",
    )
    assert "voice british has phone set mrpa" in result.stderr
    assert "language en-US has phone set radio" in result.stderr
    assert result.stdout.split() == ["festoon:bdl", '(("aa"))']


def test_server_mode_serves_concurrent_clients(program, loader_path, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    forms = [f"(set! server_port {port})", loader_path, '(voice_festoon "kal_diphone")']
    texts = ["One.", "It costs $1.2M, and *that* is far too much.", "Three more words."]
    with ExitStack() as stack:
        command = [program("festival"), "--server", *forms]
        server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(server.terminate)
        assert f"started on port {port}" in server.stdout.readline()
        clients = []
        for index, text in enumerate(texts):
            (tmp_path / f"{index}.txt").write_text(text)
            command = [program("festival_client"), "--server", "127.0.0.1", "--port", str(port)]
            options = ["--ttw", "--otype", "riff", "--output", f"{index}.wav", f"{index}.txt"]
            mode = ["--tts_mode", "text"] if index else []
            clients.append(subprocess.Popen([*command, *mode, *options], cwd=tmp_path))
            stack.callback(clients[-1].kill)
        assert [client.wait(timeout=120) for client in clients] == [0, 0, 0]
    short, long, medium = (soundfile.info(tmp_path / f"{n}.wav").duration for n in range(3))
    assert 0.5 < short < medium < 2.5 < long
