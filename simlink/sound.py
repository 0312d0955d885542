"""Tones, alarms and speech, through the system's own player and voice."""

import math
import os
import queue
import shutil
import struct
import subprocess
import sys
import tempfile
import threading
import wave
from collections.abc import Sequence
from pathlib import Path

from simlink.clock import Clock
from simlink.lesson.prompts import Onset, Prompt

RATE_HZ = 22050
# Pitch in Hz and length in seconds of each note. The alarm starts at full level, as a startle needs.
NOTES = {"tone": [(880, 0.25)], "alarm": [(1400, 0.12), (950, 0.12)] * 5}
LEVELS = {"tone": 0.35, "alarm": 0.95}
LONGEST_SYNTHESIS_S = 20

# The words always go in on standard input, so that they can never be taken for options or code.
WINDOWS_VOICE = (
    "[Console]::InputEncoding = [Text.Encoding]::UTF8; Add-Type -AssemblyName System.Speech; "
    "$v = New-Object System.Speech.Synthesis.SpeechSynthesizer; $v.SetOutputToWaveFile($env:DOWNWIND_SPEECH); "
    "$v.Speak([Console]::In.ReadToEnd()); $v.Dispose()"
)


def voice_command(path: Path) -> list[str] | None:
    """What turns standard input into a WAV file."""
    commands = {
        "win32": [["powershell", "-NoProfile", "-NonInteractive", "-Command", WINDOWS_VOICE]],
        "darwin": [["say", f"--data-format=LEI16@{RATE_HZ}", "-o", str(path), "-f", "-"]],
    }.get(sys.platform, [[program, "--stdin", "-w", str(path)] for program in ("espeak-ng", "espeak")])
    return next((command for command in commands if shutil.which(command[0])), None)


def player() -> str | None:
    if sys.platform == "win32":
        return "winsound"
    return next(filter(shutil.which, ("afplay", "pw-play", "paplay", "aplay")), None)


def write_notes(path: Path, notes: Sequence[tuple[float, float]], level: float) -> None:
    samples = [
        round(32767 * level * math.sin(2 * math.pi * pitch_hz * index / RATE_HZ))
        for pitch_hz, length_s in notes
        for index in range(round(length_s * RATE_HZ))
    ]
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE_HZ, 0, "NONE", ""))
        file.writeframes(struct.pack(f"<{len(samples)}h", *samples))


class Loudspeaker:
    """Speech is made first and played after, so that its onset is known. Tones and alarms never wait for it."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._player = player()
        self._folder = tempfile.TemporaryDirectory(prefix="downwind-", ignore_cleanup_errors=True)
        self._onsets: queue.SimpleQueue[Onset] = queue.SimpleQueue()
        self._to_speak: queue.SimpleQueue[Prompt | None] = queue.SimpleQueue()
        self._spoken: dict[str, Path] = {}
        self._playing: list[subprocess.Popen[bytes]] = []
        for name, notes in NOTES.items():
            write_notes(self._path(name), notes, LEVELS[name])
        self._voice = threading.Thread(target=self._speak_all, name="voice", daemon=True)
        self._voice.start()

    def play(self, prompt: Prompt) -> None:
        if prompt.sound in NOTES:
            self._start(self._path(prompt.sound), prompt)
        elif prompt.sound == "speech" and prompt.text:
            self._to_speak.put(prompt)

    def onsets(self) -> list[Onset]:
        return [self._onsets.get() for _ in range(self._onsets.qsize())]

    def close(self) -> None:
        self._to_speak.put(None)
        self._voice.join()
        for process in self._playing:
            try:
                process.wait(1)  # a closing tone is heard out
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
        self._folder.cleanup()

    def _path(self, name: str) -> Path:
        return Path(self._folder.name) / f"{name}.wav"

    def _speak_all(self) -> None:
        while prompt := self._to_speak.get():
            if self._player and self._to_speak.empty():  # words that have been overtaken are not spoken late
                if path := self._synthesised(prompt.text or ""):
                    self._start(path, prompt)
                else:
                    # With no voice, a tone at least sends the pilot's eyes to the words.
                    self._start(self._path("tone"), Prompt(prompt.text, "tone"))

    def _synthesised(self, text: str) -> Path | None:
        path = self._spoken.get(text) or self._path(f"speech-{len(self._spoken)}")
        if text not in self._spoken and (command := voice_command(path)):
            environment = os.environ | {"DOWNWIND_SPEECH": str(path)}
            try:
                subprocess.run(
                    command,
                    input=text.encode(),
                    env=environment,
                    capture_output=True,
                    check=True,
                    timeout=LONGEST_SYNTHESIS_S,
                )
            except (OSError, subprocess.SubprocessError):
                return None
            self._spoken[text] = path
        return self._spoken.get(text)

    def _start(self, path: Path, prompt: Prompt) -> None:
        if self._player is None:
            return
        try:
            if sys.platform == "win32":
                import winsound

                winsound.PlaySound(str(path), winsound.SND_FILENAME | winsound.SND_ASYNC)
            else:
                quiet = subprocess.DEVNULL
                self._playing.append(subprocess.Popen([self._player, path], stdin=quiet, stdout=quiet, stderr=quiet))
        except (OSError, RuntimeError):
            return  # no sound, and so no onset; the words are still on the screen
        self._onsets.put(Onset(self._clock.now_s(), prompt))
