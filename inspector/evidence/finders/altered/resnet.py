"""The first five blocks of ResNet-18, in 8-bit arithmetic, as a description of what a picture holds.

The later blocks know what a picture shows, and forget which picture it is. The hub has only the weights, so
the graph is built here. 8 bits take half the time of floats, and propose the same copies.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from inspector.base.models import RESNET, model_path
from inspector.base.progress import Progress
from inspector.evidence.finders.altered.view import Array

_SIDE = 64
_BLOCKS = ("layer1.0", "layer1.1", "layer2.0", "layer2.1", "layer3.0")
_POOLED = _BLOCKS[-2:]
_DEVIATIONS = 5  # A value this many standard deviations from its channel's mean still fits in 8 bits.
_MAX_WEIGHT = 63  # With 127, sums overflow on processors that lack the VNNI instructions.


class ResNet:
    """Raises ModelError if the weights cannot be had. Several threads may use it at once."""

    def __init__(self, progress: Progress) -> None:
        graph = _Graph(load_file(model_path(RESNET, progress)))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(graph.encoded(), options, ["CPUExecutionProvider"])

    def features(self, pictures: Sequence[Array]) -> Array:
        """A row for each RGB picture: the square roots of the channels' means in the last two blocks."""
        squares = np.array([_square(each) for each in pictures]).transpose(0, 3, 1, 2)
        means = self._session.run(None, {"pictures": np.ascontiguousarray(squares)})
        return np.asarray(np.sqrt(np.hstack(means)[:, :, 0, 0]), np.float16)


def _square(picture: Array) -> Array:
    way = cv2.INTER_AREA if min(picture.shape[:2]) > _SIDE else cv2.INTER_LINEAR
    return cv2.resize(picture, (_SIDE, _SIDE), interpolation=way)


class _Bytes(NamedTuple):
    """A tensor of bytes that stand for `(byte - zero) * step`."""

    name: str
    step: float
    zero: int = 0  # With 0, negative values are cut off, which is the network's ReLU.


class _Graph:
    def __init__(self, weights: dict[str, Array]) -> None:
        self._weights = weights
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._outputs: list[str] = []
        # The zero and the step are about ImageNet's mean and deviation, by which the network was trained.
        flow = self._convolution(_Bytes("pictures", 1 / 58, 115), "conv1", "bn1", stride=2, relu=True)
        pooled = self._node("MaxPool", [flow.name], kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        flow = flow._replace(name=pooled)
        for name in _BLOCKS:
            flow = self._block(flow, name)
            if name in _POOLED:
                floats = self._node("DequantizeLinear", self._operands(flow))
                self._outputs.append(self._node("GlobalAveragePool", [floats]))

    def encoded(self) -> bytes:
        pictures = helper.make_tensor_value_info("pictures", TensorProto.UINT8, ["count", 3, _SIDE, _SIDE])
        outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in self._outputs]
        graph = helper.make_graph(self._nodes, "resnet", [pictures], outputs, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())

    def _block(self, flow: _Bytes, name: str) -> _Bytes:
        stride = 2 if f"{name}.downsample.0.weight" in self._weights else 1
        inner = self._convolution(flow, f"{name}.conv1", f"{name}.bn1", stride, relu=True)
        inner = self._convolution(inner, f"{name}.conv2", f"{name}.bn2", 1, relu=False)
        if stride == 2:
            flow = self._convolution(flow, f"{name}.downsample.0", f"{name}.downsample.1", 2, relu=False)
        total = _Bytes("", math.hypot(*((255 - each.zero) * each.step for each in (flow, inner))) / 255)
        operands = [*self._operands(flow), *self._operands(inner), *self._operands(total)[1:]]
        return total._replace(name=self._node("QLinearAdd", operands, domain="com.microsoft"))

    def _convolution(self, flow: _Bytes, name: str, norm: str, stride: int, relu: bool) -> _Bytes:
        """A convolution with its batch normalisation folded in, which also tells the range of its output."""
        gain, offset, mean, variance = (
            self._weights[f"{norm}.{part}"] for part in ("weight", "bias", "running_mean", "running_var")
        )
        factor = gain / np.sqrt(variance + 1e-5)
        kernels = self._weights[f"{name}.weight"] * factor[:, None, None, None]
        steps = np.maximum(np.abs(kernels).max(axis=(1, 2, 3)) / _MAX_WEIGHT, 1e-6)
        highest = float(((offset if relu else np.abs(offset)) + _DEVIATIONS * np.abs(gain)).max())
        result = _Bytes("", highest / 255) if relu else _Bytes("", highest / 127, 128)
        operands = [
            *self._operands(flow),
            self._constant(np.rint(kernels / steps[:, None, None, None]), np.int8),
            self._constant(steps, np.float32),
            self._constant(np.zeros_like(steps), np.int8),
            *self._operands(result)[1:],
            self._constant(np.rint((offset - mean * factor) / (steps * flow.step)), np.int32),
        ]
        pads = [kernels.shape[2] // 2] * 4
        return result._replace(name=self._node("QLinearConv", operands, strides=[stride] * 2, pads=pads))

    def _operands(self, tensor: _Bytes) -> list[str]:
        return [tensor.name, self._constant(tensor.step, np.float32), self._constant(tensor.zero, np.uint8)]

    def _constant(self, value: Array | float, kind: type) -> str:
        name = f"constant {len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value, kind), name))
        return name

    def _node(self, operator: str, inputs: list[str], **attributes: Any) -> str:
        name = f"node {len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name
