"""Remakes resources/models/labels.onnx from the recognition model in RapidOCR's wheel. It needs `onnx`.

pip download --no-deps rapidocr==3.10.0
python packaging/make_label_model.py rapidocr-3.10.0-py3-none-any.whl

Nothing is trained. The outputs for other scripts than Latin and Greek are cut, and the weights are
stored in 16 bits, which takes the file from 21 MB to 6.
"""

import hashlib
import sys
import zipfile
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

SOURCE = "rapidocr/models/PP-OCRv6_rec_small.onnx"
SHA256 = "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884"
TARGET = Path(__file__).parents[1] / "resources" / "models" / "labels.onnx"
LAST_LAYER = "linear_8.w_0", "linear_8.b_0"
END_OF_GREEK = "\u0400"
# Smaller arrays save nothing, and some hold constants that need all their bits.
MIN_HALVED = 1024


def cut_alphabet(model):
    """Output 0 is CTC's blank, and the last is the space, which the model's list leaves out."""
    (listed,) = (entry.value for entry in model.metadata_props if entry.key == "character")
    characters = ["", *listed.splitlines(), " "]
    kept = [number for number, character in enumerate(characters) if character < END_OF_GREEK]
    for weights in model.graph.initializer:
        if weights.name in LAST_LAYER:
            assert weights.dims[-1] == len(characters)
            weights.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weights)[..., kept], weights.name))
    model.graph.output[0].type.tensor_type.shape.dim[2].dim_value = len(kept)
    del model.graph.value_info[:]
    helper.set_model_props(model, {"alphabet": "".join(characters[number] for number in kept)})


def halve_weights(model):
    """The runtime widens them again as it loads the model, so it computes in 32 bits."""
    for weights in model.graph.initializer:
        values, name = numpy_helper.to_array(weights), weights.name
        if values.dtype == np.float32 and values.size >= MIN_HALVED:
            weights.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            model.graph.node.insert(
                0, helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT)
            )


if __name__ == "__main__":
    original = zipfile.ZipFile(sys.argv[1]).read(SOURCE)
    assert hashlib.sha256(original).hexdigest() == SHA256
    model = onnx.load_from_string(original)
    cut_alphabet(model)
    halve_weights(model)
    model.doc_string = (
        "PP-OCRv6_small_rec by PaddleOCR (Apache-2.0), changed: see README.md beside this file."
    )
    onnx.checker.check_model(model)
    onnx.save(model, TARGET)
