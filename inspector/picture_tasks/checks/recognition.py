"""Reads one short text with a recognition model, and says how likely any other text is to stand there."""

import os
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from inspector.base.arrays import Floats
from inspector.base.folders import RESOURCES

MODEL = RESOURCES / "models" / "labels.onnx"

# The model takes pictures of this height, and gives one step for every 8 columns.
_HEIGHT, _STEP = 48, 8
_NARROWEST, _WIDEST = 32, 800
# Many fonts draw the characters of each group alike, so a picture cannot tell them apart.
_LOOKALIKES = ("Il1|", "Oo0")
# In small type, each of these pairs closes up into one letter.
_RUN_TOGETHER = {"rn": "m", "cl": "d", "ol": "d", "vv": "w", "VV": "W"}
# These are little more than one upright stroke, so in condensed type they can join any neighbour.
_NARROW = "IJTfijlrt"
# What a speck of noise after a text is read as.
_SPECKS = ".,'`·"


class Reading:
    """What the model saw in a strip of picture: at each step, the chance of each character and of none."""

    def __init__(self, strip: Image.Image) -> None:
        width = np.clip(round(strip.width * _HEIGHT / strip.height / _STEP) * _STEP, _NARROWEST, _WIDEST)
        colours = np.asarray(strip.resize((int(width), _HEIGHT), Image.Resampling.BICUBIC), np.float32)
        planes = colours.transpose(2, 0, 1)[None, ::-1] / 127.5 - 1  # blue first, from -1 to 1
        self._chances: Floats = _session().run(None, {"x": planes})[0][0].astype(float)
        best = self._chances.argmax(axis=1)
        kept = best[(best != 0) & (np.diff(best, prepend=0) != 0)]
        self.text = "".join(_alphabet()[number - 1] for number in kept).strip()

    def chance(self, text: str) -> float:
        """Of this text or its lookalikes."""
        spellings = {text, *(text.replace(pair, letter) for pair, letter in _RUN_TOGETHER.items())}
        return sum(map(self._chance_as_spelled, spellings))

    def _chance_as_spelled(self, text: str) -> float:
        """Summed over all alignments of the text with the steps, as CTC does."""
        # The states are the text's characters, with a gap before, between and after them.
        gap = self._chances[:, _outputs_for(" ")].sum(axis=1)
        characters = "".join(text.split())
        states = np.repeat(gap[:, None], 2 * len(characters) + 1, axis=1)
        specks = [output for speck in _SPECKS if speck not in text for output in _outputs_for(speck)]
        states[:, -1] += self._chances[:, specks].sum(axis=1)
        may_skip_gap = np.zeros(states.shape[1], bool)
        for place, character in enumerate(characters):
            states[:, 2 * place + 1] = self._chances[:, _outputs_for(character)].sum(axis=1)
            may_skip_gap[2 * place + 1] = place > 0 and character != characters[place - 1]
        reached = np.zeros(states.shape[1] + 2)
        reached[2] = 1
        for step in states:
            reached[2:] = (reached[2:] + reached[1:-1] + reached[:-2] * may_skip_gap) * step
        return float(reached[-2:].sum())


def can_read(text: str) -> bool:
    return all(_outputs_for(character) for character in text)


def may_close_up(text: str, seen: str) -> bool:
    """Whether `seen` is the text with two or three letters, all but one of them narrow, taken for one."""
    lost = len(text) - len(seen)
    return lost in (1, 2) and any(
        sum(letter in _NARROW for letter in text[place : place + lost + 1]) >= lost
        and (text[:place] + seen[place] + text[place + lost + 1 :]).lower() == seen.lower()
        for place in range(len(seen))
    )


@cache
def _outputs_for(character: str) -> list[int]:
    """Small capitals, and letters such as C and c, hide a letter's case, so either case will do."""
    if character.isspace():
        return [0, _alphabet().index(" ") + 1]
    other_case = character if character == "L" else character.swapcase()  # an l may well be an I
    alike = {character, other_case, *"".join(group for group in _LOOKALIKES if character in group)}
    return [number + 1 for number, known in enumerate(_alphabet()) if known in alike]


@cache
def _alphabet() -> str:
    return str(_session().get_modelmeta().custom_metadata_map["alphabet"])


@cache
def _session() -> Any:
    # Unless this is set before it loads, the runtime reports its use to its makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # older builds for Windows ignore the variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a set is checked by one process a core
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(MODEL, options, providers=["CPUExecutionProvider"])
