"""The two stored records of an instance, typed as far as we read them, and the hashes that tie them."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any, TypeAlias, TypeVar

import msgspec
import rfc8785
from blake3 import blake3
from msgspec import Meta, Struct, field

from inspector.base.words import shown
from inspector.picture_tasks.contract import PROMPT_MODES
from inspector.picture_tasks.findings import UnusableError

Coordinate: TypeAlias = Annotated[float, Meta(ge=-1e6, le=1e6)]
Point: TypeAlias = tuple[Coordinate, Coordinate]
Box: TypeAlias = tuple[Coordinate, Coordinate, Coordinate, Coordinate]
Level: TypeAlias = Annotated[int, Meta(ge=0, le=255)]
Rgb: TypeAlias = tuple[Level, Level, Level]
FontSize: TypeAlias = Annotated[float, Meta(ge=1, le=1000)]
Side: TypeAlias = Annotated[float, Meta(ge=1, le=1e6)]
Thickness: TypeAlias = Annotated[float, Meta(ge=1, le=64)]
Labels: TypeAlias = tuple[str, ...]
Record = TypeVar("Record")
_IDENTITY_KEYS = (
    "instance_version",
    "instance_seed",
    "domain",
    "task",
    "prompt",
    "prompt_variants",
    "answer_gt",
    "annotation_gt",
    "reward_contract",
    "versions",
)
_IMAGE_KEYS = ("image_id", "format", "image_hash")
_ASTRAL = re.compile(rb"[\xf0-\xf4]")


class Typed(Struct, frozen=True):
    """An answer or an annotation. The shape of its value depends on the task."""

    type: str
    value: Any


class ImageRef(Struct, frozen=True):
    path: str | None
    image_hash: str | None = None


class ImageSize(Struct, frozen=True):
    width: Side
    height: Side


class TraceRef(Struct, frozen=True):
    shard_id: str
    line_index: Annotated[int, Meta(ge=0)]
    trace_record_hash: str = ""


class Row(Struct, frozen=True):
    """A line of train_instances.jsonl. A trace record that stands alone is read as its own row."""

    answer_gt: Typed
    annotation_gt: Typed
    instance_id: str = ""
    instance_seed: int | None = None
    domain: str | None = None
    task: str | None = None
    scene_id: str | None = None
    query_id: str | None = None
    prompt: str | None = None
    prompt_variants: dict[str, str] = {}
    images: tuple[ImageRef, ...] = ()
    trace_ref: TraceRef | None = None
    # Trace's exports have these, and lack the seed and the pictures' hashes.
    prompt_mode: str | None = None
    prompt_active: str | None = None
    prompt_answer: str | None = None
    prompt_answer_only: str | None = None
    prompt_answer_and_annotation: str | None = None
    image_sizes_original: tuple[ImageSize, ...] = ()
    image_sizes_exported: tuple[ImageSize, ...] = ()

    @property
    def is_exported(self) -> bool:
        return self.prompt_mode is not None

    @property
    def prompts(self) -> dict[str, str]:
        texts = zip(PROMPT_MODES, (self.prompt_answer_only, self.prompt_answer_and_annotation), strict=True)
        return self.prompt_variants or {mode: text for mode, text in texts if text is not None}

    @property
    def scale(self) -> tuple[float, float]:
        """How much an export shrank the picture and the annotation, in x and in y."""
        for before, after in zip(self.image_sizes_original, self.image_sizes_exported, strict=False):
            return after.width / before.width, after.height / before.height
        return 1, 1

    @property
    def answer(self) -> float | str | None:
        """None if it is of a shape that no node-link task has."""
        value = self.answer_gt.value
        return value if type(value) is str or (type(value) in (int, float) and abs(value) < 1e15) else None


class NodeEntity(Struct, frozen=True, tag_field="entity_kind", tag="graph_node"):
    label: str
    center_px: Point
    bbox_xyxy: Box
    degree: float | None = None
    in_degree: float | None = None
    out_degree: float | None = None
    queried_degree: float | None = None
    neighbors: Labels | None = None
    successors: Labels | None = None
    predecessors: Labels | None = None
    node_color_name: str | None = None
    fill_rgb: Rgb | None = None


class EdgeEntity(Struct, frozen=True, tag_field="entity_kind", tag="graph_edge"):
    node_u_label: str
    node_v_label: str
    directed: bool | None = None
    control_px: Point | None = None
    is_counted: bool | None = None
    edge_weight: Coordinate | None = None
    weight_label_bbox_xyxy: Box | None = None
    edge_text_label: str | None = None
    label_bbox_xyxy: Box | None = None
    edge_color_name: str | None = None
    edge_color_rgb: Rgb | None = None


class Relations(Struct, frozen=True):
    graph_directionality: str | None = None
    adjacency_by_label: dict[str, Labels] | None = None
    successors_by_label: dict[str, Labels] | None = None
    predecessors_by_label: dict[str, Labels] | None = None
    edge_labels: tuple[tuple[str, str], ...] | None = None


class SceneIr(Struct, frozen=True):
    entities: tuple[NodeEntity | EdgeEntity, ...]
    task_id: str | None = None
    query_id: str | None = None
    relations: Relations = field(default_factory=Relations)


class Execution(Struct, frozen=True):
    graph_directionality: str
    degree_mode: str | None = None
    query_label: str | None = None
    source_label: str | None = None
    goal_label: str | None = None
    orientation_start_label: str | None = None
    orientation_final_label: str | None = None
    query_degree: int | None = None
    source_color_name: str | None = None
    target_color_name: str | None = None
    target_edge_label: str | None = None
    query_id: str | None = None
    query_label_prompt: str | None = None
    target_degree: float | None = None
    node_count: float | None = None
    edge_count: float | None = None
    matching_edges: tuple[tuple[str, str], ...] | None = None
    label_variant: str | None = None
    node_shape_variant: str | None = None
    scene_variant: str | None = None
    layout_variant_used: str | None = None
    layout_variant_requested: str | None = None


class PromptVariant(Struct, frozen=True):
    prompt: str | None = None


class Wording(Struct, frozen=True):
    slot_values: dict[str, Any] = {}


class QuerySpec(Struct, frozen=True):
    query_id: str | None = None
    template_id: str | None = None
    prompt_variant: Wording = field(default_factory=Wording)
    prompt_variants: dict[str, PromptVariant | str] = {}


class DeclaredStyle(Struct, frozen=True, omit_defaults=True):
    node_shape_variant: str | None = None
    edge_width_px: Thickness | None = None
    arrow_length_px: Thickness | None = None
    arrow_half_width_px: Thickness | None = None
    edges_meet_outline: bool | None = None
    label_font_size_px: FontSize | None = None
    resolved_edge_text_label_font_size_px: FontSize | None = None


class Decoration(Struct, frozen=True):
    bbox_xyxy: Box | None = None


class Panel(Struct, frozen=True):
    scene_panel_xyxy: Box | None = None
    title_band_xyxy: Box | None = None
    context_text_elements: Annotated[tuple[Decoration, ...], Meta(max_length=100)] = ()


class RenderSpec(Struct, frozen=True):
    canvas_size: tuple[Side, Side] | None = None
    panel_geometry: Panel = field(default_factory=Panel)
    style: DeclaredStyle = field(default_factory=DeclaredStyle)


class StoredWitness(Struct, frozen=True):
    count: float | None = None


class Trace(Struct, frozen=True):
    scene_ir: SceneIr
    execution_trace: Execution
    instance_id: str | None = None
    answer_gt: Typed | None = None
    annotation_gt: Typed | None = None
    query_spec: QuerySpec = field(default_factory=QuerySpec)
    render_spec: RenderSpec = field(default_factory=RenderSpec)
    projected_annotation: dict[str, Any] = {}
    witness_symbolic: StoredWitness = field(default_factory=StoredWitness)

    @property
    def nodes(self) -> list[NodeEntity]:
        return [entity for entity in self.scene_ir.entities if isinstance(entity, NodeEntity)]

    @property
    def edges(self) -> list[EdgeEntity]:
        return [entity for entity in self.scene_ir.entities if isinstance(entity, EdgeEntity)]

    @property
    def prompts(self) -> dict[str, str]:
        variants = self.query_spec.prompt_variants.items()
        texts = {mode: text if isinstance(text, str) else text.prompt for mode, text in variants}
        return {mode: text for mode, text in texts.items() if text is not None}


def decode(text: bytes, shape: type[Record], name: str) -> Record:
    try:
        return msgspec.json.decode(text, type=shape)
    except (ValueError, RecursionError) as fault:
        raise UnusableError(
            "record-unreadable", f"The {name} cannot be read: {shown(str(fault), 200)}."
        ) from fault


@lru_cache(maxsize=1 << 14)
def _canonical_number(written: str) -> msgspec.Raw:
    return msgspec.Raw(rfc8785.dumps(float(written)))


_DECODER = msgspec.json.Decoder(float_hook=_canonical_number)
_ENCODER = msgspec.json.Encoder(order="sorted")


def canonical(text: bytes) -> bytes:
    """The RFC 8785 form of JSON text. Raises ValueError if it has none.

    msgspec's sorted output differs from the RFC in two ways only. Fractions are spelled otherwise, so
    they go through `rfc8785` one by one. Keys sort by code point and not by UTF-16 unit, which shows
    only beyond U+FFFF, so `rfc8785` encodes the whole of any text that has such a character.
    """
    encoded = _ENCODER.encode(_DECODER.decode(text))
    if encoded.isascii() or not _ASTRAL.search(encoded):
        return encoded
    return rfc8785.dumps(json.loads(text))


def bytes_hash(data: bytes) -> str:
    """An `image_hash`, given the file's bytes."""
    return f"blake3:{blake3(data).hexdigest()}"


def record_hash(text: bytes) -> str:
    """A `trace_record_hash`, given the record as JSON text in any spelling."""
    return bytes_hash(canonical(text))


def instance_id(row: Mapping[str, object]) -> str:
    """The id that a line of train_instances.jsonl should have."""
    identity = {key: row.get(key) for key in _IDENTITY_KEYS}
    images = msgspec.convert(row.get("images", []), list[dict[str, object]])
    identity["images"] = [{key: image.get(key) for key in _IMAGE_KEYS} for image in images]
    return record_hash(msgspec.json.encode(identity))
