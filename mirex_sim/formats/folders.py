"""The tracks under a folder."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterator

from mirex_sim.errors import FormatError

log = logging.getLogger(__name__)

# Files of these names are tracks, so one that cannot be decoded is reported as a failure.
AUDIO_SUFFIXES = (
    *(".wav", ".wave", ".w64", ".rf64", ".aif", ".aiff", ".aifc", ".au", ".snd", ".caf", ".flac"),
    *(".ogg", ".oga", ".opus", ".mp3", ".mp2", ".m4a", ".mp4", ".aac", ".wma", ".wv", ".ape"),
    *(".webm", ".weba", ".mka", ".m4b", ".spx", ".tta", ".tak", ".mpc", ".shn", ".dsf", ".dff"),
    *(".ac3", ".eac3", ".dts", ".amr", ".mpga", ".mkv", ".avi", ".flv", ".wmv", ".ogv", ".3gp"),
)
# What lies beside music. These are not shown to FFmpeg, unless they start as audio files do.
_COMPANION_SUFFIXES = (
    *(".jpg", ".jpeg", ".png", ".gif", ".bmp", ".webp", ".pdf", ".txt", ".md", ".nfo", ".log"),
    *(".cue", ".m3u", ".m3u8", ".pls", ".xspf", ".lrc", ".csv", ".tsv", ".json", ".xml", ".yaml"),
    *(".html", ".xlsx", ".npy", ".npz", ".h5", ".mid", ".lab", ".jams", ".sqlite", ".db", ".zip"),
)
_AUDIO_START = re.compile(
    rb"ID3[\2-\4]|fLaC|OggS|RIFF....WAVE|FORM....AIF|....ftypM4A|\xff[\xf1-\xfb]", re.S
)
_HIDDEN = re.compile(r"\.[^.\d]")  # but not "...And Justice for All" or ".38 Special"
_NO_AUDIO = "file(s) without audio"
_SUFFIXES_NAMED = 5


def audio_files(folder: str, left_out: Counter[str] | None = None) -> Iterator[str]:
    """The files under a folder that hold audio, sorted. Links are followed once.

    Hidden files and folders are passed over, and so is whatever holds no audio. They are counted
    by cause in a message at the end, and in `left_out`.
    """
    visited, suffixes = set(), Counter[str]()
    passed_over = Counter[str]() if left_out is None else left_out

    def refuse(error: OSError) -> None:
        raise FormatError(error.filename, f"cannot be read: {error.strerror}")

    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            passed_over["folder(s) met again through a link"] += 1
            folders.clear()
            continue
        visited.add(real)
        passed_over.update("hidden folder(s)" for name in folders if _HIDDEN.match(name))
        folders[:] = sorted(name for name in folders if not _HIDDEN.match(name))
        prefix = os.path.join(parent, "")
        for name in sorted(files):
            if _HIDDEN.match(name):
                passed_over["hidden file(s)"] += 1
            elif name.lower().endswith(AUDIO_SUFFIXES) or _holds_audio(prefix + name):
                yield prefix + name
            else:
                passed_over[_NO_AUDIO] += 1
                suffixes[os.path.splitext(name)[1].lower() or "without a suffix"] += 1
    _report(folder, passed_over, suffixes)


def _holds_audio(path: str) -> bool:
    if not os.path.isfile(path):  # opening a pipe would block
        return False
    try:
        with open(path, "rb", buffering=0) as file:
            start = file.read(12)
    except OSError:
        return False
    if _AUDIO_START.match(start):
        return True
    if not start or path.lower().endswith(_COMPANION_SUFFIXES):
        return False
    from mirex_sim.formats import audio  # slow, and most folders never need it

    return audio.holds_audio(path)


def _report(folder: str, passed_over: Counter[str], suffixes: Counter[str]) -> None:
    parts = {cause: f"{count:,} {cause}" for cause, count in passed_over.items()}
    if suffixes:
        kinds = [f"{count:,} {suffix}" for suffix, count in suffixes.most_common(_SUFFIXES_NAMED)]
        parts[_NO_AUDIO] += f" ({', '.join(kinds)}{', ...' * (len(suffixes) > len(kinds))})"
    if parts:
        log.info("%s: passed over %s", folder, ", ".join(parts.values()))
