"""SigLIP's two transformers as graphs for ONNX Runtime, with their weights as small integers.

A graph takes embedded tokens, so that one serves any number of them. The weights' names are those
of the makers' safetensors file.
"""

from collections.abc import Mapping
from itertools import count
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper, numpy_helper

WIDTH, LAYERS, HEADS = 768, 12, 12
BLOCK_SIZE = 64
# With all eight bits, sums overflow on the processors that lack VNNI.
MAX_LEVEL = 63
CONTRIBUTED = "com.microsoft"

Weights = Mapping[str, NDArray[np.float32]]


class _Graph:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self._nodes: list[Any] = []
        self._constants: list[TensorProto] = []
        self._names = (f"value {number}" for number in count())

    def constant(self, array: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(array, name := next(self._names)))
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = next(self._names)
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def layer_norm(self, states: str, name: str) -> str:
        scale, bias = (self.constant(self.weights[f"{name}.{part}"]) for part in ("weight", "bias"))
        return self.node("LayerNormalization", states, scale, bias, epsilon=1e-6)

    def linear(self, states: str, name: str) -> str:
        return self.product(states, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def product(self, states: str, matrix: NDArray[np.float32], bias: NDArray[np.float32]) -> str:
        """Multiplies in small integers, with a scale for each token and for each row of weights.

        A few channels are far larger than the rest, and would leave those no precision. Rotating
        both factors spreads them out, and does not change the product (Ashkboos et al. 2024).
        """
        rotation = (scipy.linalg.hadamard(BLOCK_SIZE) / BLOCK_SIZE**0.5).astype(np.float32)
        blocks = self.node("Reshape", states, self.constant(np.array([-1, BLOCK_SIZE])))
        rotated = self.node("MatMul", blocks, self.constant(rotation))
        states = self.node("Reshape", rotated, self.constant(np.array([1, -1, matrix.shape[1]])))
        matrix = (matrix.reshape(-1, BLOCK_SIZE) @ rotation).reshape(matrix.shape)
        scales = np.abs(matrix).max(axis=1).clip(1e-12) / MAX_LEVEL
        levels = self.constant(np.round(matrix.T / scales).astype(np.int8))
        largest = self.node("ReduceMax", self.node("Abs", states), axes=[-1])
        scaled = self.node("Div", states, largest)
        result = self.node(
            "DynamicQuantizeMatMul", scaled, levels, self.constant(scales), domain=CONTRIBUTED
        )
        return self.node("Add", self.node("Mul", result, largest), self.constant(bias))

    def attention(self, query: str, key: str, value: str) -> str:
        return self.node(
            "MultiHeadAttention", query, key, value, domain=CONTRIBUTED, num_heads=HEADS
        )

    def with_mlp(self, states: str, norm: str, mlp: str) -> str:
        hidden = self.linear(self.layer_norm(states, norm), f"{mlp}.fc1")
        active = self.node("FastGelu", hidden, domain=CONTRIBUTED)
        return self.node("Add", states, self.linear(active, f"{mlp}.fc2"))

    def layer(self, states: str, number: int) -> str:
        name = f"encoder.layers.{number}"
        normal = self.layer_norm(states, f"{name}.layer_norm1")
        query, key, value = (self.linear(normal, f"{name}.self_attn.{part}_proj") for part in "qkv")
        attended = self.linear(self.attention(query, key, value), f"{name}.self_attn.out_proj")
        return self.with_mlp(
            self.node("Add", states, attended), f"{name}.layer_norm2", f"{name}.mlp"
        )

    def model(self, inputs: list[str], output: str) -> ModelProto:
        [*given, result] = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
            for name in (*inputs, output)
        )
        graph = helper.make_graph(self._nodes, "siglip", given, [result], self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIBUTED, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=8)


def vision_graph(weights: Weights) -> ModelProto:
    """Takes one picture's "patches" and their "positions", and pools them by a learnt probe."""
    graph = _Graph(weights)
    embedding = "embeddings.patch_embedding"
    matrix = weights[f"{embedding}.weight"].reshape(WIDTH, -1).T.copy()
    embedded = graph.node("MatMul", "patches", graph.constant(matrix))
    states = graph.node("Add", embedded, graph.constant(weights[f"{embedding}.bias"]))
    states = graph.node("Add", states, "positions")
    for number in range(LAYERS):
        states = graph.layer(states, number)
    states = graph.layer_norm(states, "post_layernorm")
    matrices, biases = (
        np.split(weights[f"head.attention.in_proj_{part}"], 3) for part in ("weight", "bias")
    )
    sources = graph.constant(weights["head.probe"]), states, states
    query, key, value = map(graph.product, sources, matrices, biases)
    pooled = graph.linear(graph.attention(query, key, value), "head.attention.out_proj")
    return graph.model(
        ["patches", "positions"], graph.with_mlp(pooled, "head.layernorm", "head.mlp")
    )


def text_graph(weights: Weights) -> ModelProto:
    """Takes embedded "tokens". A text's vector is its last token's."""
    graph, states = _Graph(weights), "tokens"
    for number in range(LAYERS):
        states = graph.layer(states, number)
    last = graph.node("Gather", states, graph.constant(np.array([-1])), axis=1)
    vector = graph.linear(graph.layer_norm(last, "final_layer_norm"), "head")
    return graph.model(["tokens"], vector)
