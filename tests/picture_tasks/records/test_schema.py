import json
import random
import struct

import pytest
import rfc8785

from inspector.picture_tasks.records import schema

LETTERS = 'ab"\\/\0\x08\t\n\x0c\r\x1f\x7f\x80é\u2028דּ\uffff😀'
FRACTIONS = [0.0, -0.0, 1.0, 1e21, 1e20, 1e-6, 1e-7, 5e-324, 0.1 + 0.2, 2.0**53, 1.7976931348623157e308]


def random_value(rng, depth=0):
    def text():
        return "".join(rng.choices(LETTERS[: rng.choice([-1, None])], k=rng.randrange(4)))

    kind = rng.randrange(7 if depth < 3 else 5)
    if kind == 5:
        return [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    if kind == 6:
        return {text(): random_value(rng, depth + 1) for _ in range(rng.randrange(6))}
    any_float = struct.unpack("d", struct.pack("Q", rng.randrange(0x7FF << 52)))[0]
    simple = [None, True, rng.randrange(1 - 2**53, 2**53)]
    return [rng.choice(simple), text(), rng.choice(FRACTIONS), any_float, rng.uniform(-9, 9)][kind]


def test_canonical_form_is_that_of_the_rfc8785_package():
    rng = random.Random(1)
    for _ in range(3000):
        value = random_value(rng)
        text = json.dumps(value, ensure_ascii=rng.random() < 0.5, indent=rng.choice([None, 1]))
        assert schema.canonical(text.encode()) == rfc8785.dumps(value)


def test_keys_sort_by_utf16_units():
    assert schema.canonical('{"\uffff":1,"😀":2}'.encode()) == '{"😀":2,"\uffff":1}'.encode()


def test_a_number_with_no_canonical_form_is_refused():
    with pytest.raises(ValueError, match="not representable"):
        schema.canonical(b"[1e999]")


def test_id_ignores_where_the_picture_and_the_trace_are():
    row = {"prompt": "p", "images": [{"image_hash": "h", "path": "a"}], "trace_ref": {"line_index": 0}}
    moved = {"prompt": "p", "images": [{"image_hash": "h", "path": "b"}], "trace_ref": {"line_index": 9}}
    assert schema.instance_id(row) == schema.instance_id(moved) != schema.instance_id({**row, "prompt": "q"})
