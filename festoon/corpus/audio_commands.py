"""Finding the audio file that a shell command of Kaldi or lhotse decodes. No command is run."""

import re
import shlex
from pathlib import PurePosixPath

from festoon.corpus.file_index import RECORDING_SUFFIXES, UNSUPPORTED_AUDIO_SUFFIXES
from festoon_core.errors import FestoonError

MAX_COMMAND_CHARACTERS = 4000

_AUDIO_SUFFIXES = (*RECORDING_SUFFIXES, *UNSUPPORTED_AUDIO_SUFFIXES, ".wv1", ".wv2")
# For each program, the arguments that change neither the times nor the speech.
_NEUTRAL_ARGUMENTS = {
    "cat": "",
    "flac": r"-[cdsfF]+|--(?:decode|stdout|silent|totally-silent|force)",
    "sox": r"-[a-zA-Z]\w*|--[\w-]+(?:=\S+)?|wavp?c?m?|flac|sph|mp3|ogg|(?:un)?signed(?:-integer)?"
    r"|rate|channels|remix|norm|gain|vol|dither",
    "ffmpeg": r"-(?:i|f|ar|ac|ab|y|v|vn|acodec|codec:a|c:a|b:a|sample_fmt|loglevel|nostdin|nostats"
    r"|hide_banner|threads|bitexact|map_metadata)|wav|pcm_\w+|s16|quiet|panic|fatal|error|warning",
    "sph2pipe": r"-[fpc]|wav|rif",
    "lame": r"--(?:decode|quiet|silent)|-S",
    "mpg123": r"-[qwm]+|--(?:wav|quiet|mono)",
    "oggdec": r"-[Qo]|--(?:quiet|output)",
    "opusdec": r"--(?:quiet|force-wav|rate)",
}
_NEUTRAL_VALUE = r"-|pipe:[01]?|/dev/std(?:in|out)|2>/dev/null|-?[\d.]+(?:k|dB)?"
_CHANNEL = re.compile(r"^(?:sph2pipe .*-c|sox .* remix) (\d{1,2})(?: (?!\d)|$)")


def parse_audio_command(command: str) -> tuple[str, int | None]:
    """Return the file that `command` converts to WAV, and the zero-based channel that it selects.

    Raise `FestoonError` if `command` may do anything else, such as trim or mix.
    """
    paths, channel = [], None
    try:
        stages = [shlex.split(stage) for stage in command.rstrip("| \t").split("|")]
    except ValueError:
        stages = []
    if len(command) > MAX_COMMAND_CHARACTERS or not stages or not all(stages):
        raise _make_command_error(command, "is malformed")
    for executable, *arguments in stages:
        if (program := PurePosixPath(executable).name) not in _NEUTRAL_ARGUMENTS:
            raise _make_command_error(command, f"runs {program!r}")
        for argument in arguments:
            if argument.lower().endswith(_AUDIO_SUFFIXES):
                paths.append(argument)
            elif not re.fullmatch(f"{_NEUTRAL_VALUE}|{_NEUTRAL_ARGUMENTS[program]}", argument):
                raise _make_command_error(command, f"has the argument {argument[:40]!r}")
        if match := _CHANNEL.match(" ".join([program, *arguments])):
            channel = max(int(match[1]) - 1, 0)
    if len(paths) != 1:
        raise _make_command_error(command, f"names {len(paths)} audio files")
    return paths[0], channel


def _make_command_error(command: str, cause: str) -> FestoonError:
    return FestoonError(
        f"the command {command[:80]!r} {cause}; commands are never run, so save its output and"
        " list that file"
    )
