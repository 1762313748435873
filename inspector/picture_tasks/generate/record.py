"""An instance as it is stored: its line in train_instances.jsonl, and its trace record."""

from collections.abc import Sequence
from typing import TypeAlias

import msgspec
import numpy as np

from inspector.picture_tasks import contract
from inspector.picture_tasks.contract import DEGREES, NODE_COUNTS
from inspector.picture_tasks.generate.degree_graph import DegreeGraph
from inspector.picture_tasks.generate.look import Look
from inspector.picture_tasks.generate.placement import MAX_EDGES
from inspector.picture_tasks.generate.plan import Task
from inspector.picture_tasks.generate.prompts import PromptWording
from inspector.picture_tasks.geometry import GraphGeometry
from inspector.picture_tasks.records.schema import bytes_hash, canonical, instance_id

Json: TypeAlias = dict[str, object]

SHARD_LENGTH = 10_000
# These go into every instance's id. Raise one whenever a seed stops giving the same instance.
VERSIONS = {
    "code_hash": "graph-inspector-generator-1",
    "domain_capability_version": "gi1",
    "dsl_spec_version": "gi1",
    "operator_bundle_version": "gi1",
    "renderer_version": "gi2",
    "seed_derivation_version": "gi1",
    "template_version": "gi2",
}
_REWARD_CONTRACT = {
    "reward_contract_version": "v0",
    "answer": {"id": "answer_exact_match_v0", "type": "integer"},
    "annotation": {"id": "segment_set_soft_distance_v0", "type": "segment_set"},
}
_ACTIVE_MODE = "answer_and_annotation"
_IMAGE_ID = "img0"
# Trace writes these keys for its other tasks. They never vary here, but a loader may ask for them.
_UNUSED_OF_NODES = {
    "node_color_name": None,
    "is_removed_query_node": False,
    "is_post_removal_isolated": False,
}
_UNUSED_OF_EDGES = {
    "edge_color_name": None,
    "edge_text_label": None,
    "edge_weight": None,
    "label_bbox_xyxy": None,
    "label_center_px": None,
    "weight_label_bbox_xyxy": None,
    "weight_label_center_px": None,
}
_DIRECTION_WORK = {"degree": 0.0, "total_degree": 0.5, "in_degree": 1.0, "out_degree": 1.0}
_PIECES = 6


def picture_path(index: int) -> str:
    return f"{contract.IMAGES_FOLDER}/{contract.DOMAIN}/{contract.TASK}/{index:06}.png"


def shard_name(index: int) -> str:
    return contract.shard_file(index // SHARD_LENGTH + 1)


def write_records(index: int, task: Task, look: Look, graph: DegreeGraph, png: bytes) -> tuple[bytes, bytes]:
    """The instance's line and its trace record, as RFC 8785 JSON."""
    label = contract.label_in_prompt(graph.nodes[graph.queried].label, task.labels)
    wording = PromptWording.at_random(task.rng("prompts"), task.query, label)
    truth: Json = {
        "answer_gt": {"type": "integer", "value": graph.answer},
        "annotation_gt": {"type": "segment_set", "value": graph.annotation},
        "reward_contract": _REWARD_CONTRACT,
    }
    image = {
        "image_id": _IMAGE_ID,
        "format": "png",
        "image_hash": bytes_hash(png),
        "path": picture_path(index),
    }
    row: Json = {
        **truth,
        "instance_version": "v0",
        "instance_seed": task.seed,
        "domain": contract.DOMAIN,
        "scene_id": contract.SCENE,
        "task": contract.TASK,
        "query_id": task.query.id,
        "prompt": wording.prompts[_ACTIVE_MODE],
        "prompt_variants": wording.prompts,
        "images": [image],
        "versions": VERSIONS,
    }
    row["instance_id"] = truth["instance_id"] = instance_id(row)
    trace = canonical(msgspec.json.encode(truth | _trace(task, look, graph, wording)))
    row["trace_ref"] = {
        "shard_id": shard_name(index),
        "line_index": index % SHARD_LENGTH,
        "trace_record_hash": bytes_hash(trace),
    }
    return canonical(msgspec.json.encode(row)), trace


def _trace(task: Task, look: Look, graph: DegreeGraph, wording: PromptWording) -> Json:
    names: Json = {
        "domain": contract.DOMAIN,
        "scene_id": contract.SCENE,
        "task_id": contract.TASK,
        "query_id": task.query.id,
    }
    segments = graph.annotation
    return {
        "scene_ir": names | _scene(task, look, graph),
        "query_spec": names | _query_spec(task, graph, wording),
        "render_spec": names | _render_spec(look, graph),
        "render_map": {"image_id": _IMAGE_ID, "anchors": {}},
        "execution_trace": names | _execution(task, look, graph, wording.label),
        "witness_symbolic": {"type": "segment_set", "count": len(segments)},
        "projected_annotation": {
            "type": "segment_set",
            "segment_set": segments,
            "pixel_segment_set": segments,
        },
        "taxonomy": names | {"metadata_schema_version": "v0", "public": names},
        "complexity": complexity(graph),
    }


def _scene(task: Task, look: Look, graph: DegreeGraph) -> Json:
    pairs = [(look.labels[edge.source], look.labels[edge.target]) for edge in graph.edges]
    links = _links(look.labels, pairs, graph.directed)
    nodes = [_node(look, graph, number) | links[label] for number, label in enumerate(look.labels)]
    return {
        "scene_kind": "graph_named_node_degree_value",
        "entities": nodes + _edges(look, graph),
        "relations": {
            "adjacency_by_label": {node["label"]: node["neighbors"] for node in nodes},
            "successors_by_label": {node["label"]: node["successors"] for node in nodes},
            "predecessors_by_label": {node["label"]: node["predecessors"] for node in nodes},
            "graph_directionality": task.query.directionality,
            "edge_labels": pairs,
            "scene_id": contract.SCENE,
            "query_id": task.query.id,
        },
        "frames": {
            "pixel": {"origin": (0, 0), "x_positive": "right", "y_positive": "down"},
            "panels": _panel(graph),
        },
    }


def _node(look: Look, graph: DegreeGraph, number: int) -> Json:
    node = graph.nodes[number]
    return {
        "entity_id": f"node_{node.label}",
        "entity_kind": "graph_node",
        "label": node.label,
        "queried_degree": graph.degree(number),
        "center_px": node.center,
        "bbox_xyxy": node.box,
        "fill_rgb": look.colour.fill,
        "border_rgb": look.colour.border,
        **_UNUSED_OF_NODES,
    }


def _links(labels: Sequence[str], pairs: list[tuple[str, str]], directed: bool) -> dict[str, Json]:
    """Each node's degrees and neighbours. An undirected edge leads both ways."""
    import networkx as nx  # slow to import, and the API loads this module even when it generates nothing

    network = nx.DiGraph(pairs)
    network.add_nodes_from(labels)
    undirected = network.to_undirected()
    return {
        label: {
            "degree": network.degree[label],
            "in_degree": network.in_degree[label] if directed else None,
            "out_degree": network.out_degree[label] if directed else None,
            "neighbors": sorted(undirected[label]),
            "successors": sorted(network.succ[label] if directed else undirected[label]),
            "predecessors": sorted(network.pred[label] if directed else undirected[label]),
        }
        for label in labels
    }


def _edges(look: Look, graph: DegreeGraph) -> list[Json]:
    figure = GraphGeometry(graph)
    ends, heading = figure.tips(figure.end_t)
    if graph.directed:
        ends[: len(graph.edges)] -= heading[: len(graph.edges)] * look.style.arrow_length_px
    points: Sequence[complex] = ends.round().tolist()
    return [
        {
            "entity_id": f"edge_{look.labels[edge.source]}_{look.labels[edge.target]}",
            "entity_kind": "graph_edge",
            "node_u_label": look.labels[edge.source],
            "node_v_label": look.labels[edge.target],
            "directed": graph.directed,
            "is_counted": edge in graph.counted,
            "segment_px": ((start.real, start.imag), (stop.real, stop.imag)),
            "route_variant": "arc" if edge.control else "straight",
            "control_px": edge.control,
            "edge_color_rgb": look.panel.edge,
            **_UNUSED_OF_EDGES,
        }
        for edge, start, stop in zip(graph.edges, points[len(graph.edges) :], points, strict=False)
    ]


def _query_spec(task: Task, graph: DegreeGraph, wording: PromptWording) -> Json:
    return {
        "template_id": contract.PROMPT_BUNDLE,
        "prompt_variant": wording.metadata(_ACTIVE_MODE),
        "prompt_variant_active_key": _ACTIVE_MODE,
        "prompt_variants": {
            mode: {"prompt": text, "metadata": wording.metadata(mode)}
            for mode, text in wording.prompts.items()
        },
        "params": {"query_id": task.query.id, **_sizes(task, graph)},
    }


def _render_spec(look: Look, graph: DegreeGraph) -> Json:
    return {
        "canvas_size": graph.size,
        "coord_space": "pixel",
        "panel_geometry": _panel(graph),
        "style": {
            **msgspec.structs.asdict(look.style),
            "node_color_name": look.colour.name,
            "edge_routing_variant": look.routing,
            "panel_style_variant": look.panel.name,
            "panel_fill_rgb": look.panel.fill,
            "node_fill_rgb": look.colour.fill,
            "node_border_rgb": look.colour.border,
            "edge_color_rgb": look.panel.edge,
            "label_color_rgb": look.colour.label,
            "font_family": look.font,
            "label_font_size_px": look.font_size,
        },
    }


def _execution(task: Task, look: Look, graph: DegreeGraph, label: str) -> Json:
    return {
        **_sizes(task, graph),
        "question_format": task.query.id,
        "degree_mode": task.query.mode,
        "query_label": look.labels[graph.queried],
        "query_label_prompt": label,
        "matching_edges": [(look.labels[edge.source], look.labels[edge.target]) for edge in graph.counted],
        "scene_variant": task.layout,
        "layout_variant_requested": task.layout,
        "layout_variant_used": task.layout,
        "layout_transform_variant": look.transform,
        "label_variant": task.labels,
        "edge_routing_variant": look.routing,
        "node_shape_variant": look.style.node_shape_variant,
        "node_color_name": look.colour.name,
    }


def _sizes(task: Task, graph: DegreeGraph) -> Json:
    return {
        "graph_directionality": task.query.directionality,
        "node_count": len(graph.nodes),
        "edge_count": len(graph.edges),
        "target_degree": task.degree,
    }


def _panel(graph: DegreeGraph) -> Json:
    return {"canvas_size": graph.size, "scene_panel_xyxy": graph.panel}


def complexity(graph: DegreeGraph) -> dict[str, float]:
    """How hard an instance is, in four components from 0 to 1. The manual defines each."""
    nodes, edges = len(graph.nodes), len(graph.edges)
    fewest, most = min(NODE_COUNTS), max(NODE_COUNTS)
    components = {
        "topology_reasoning": (graph.answer / max(DEGREES) + _DIRECTION_WORK[graph.mode]) / 2,
        "visual_scan": (nodes + edges - 2 * fewest) / (most + MAX_EDGES[most] - 2 * fewest),
        "ambiguity": (_uncounted_share(graph) + _near_miss_share(graph)) / 2,
        "clutter": (edges / (nodes * (nodes - 1) / 2) + min(crossings(GraphGeometry(graph)) / edges, 1)) / 2,
    }
    return {name: round(value, 3) for name, value in components.items()}


def crossings(figure: GraphGeometry) -> int:
    """How many pairs of edges cross, with each curve taken as a few straight pieces."""
    points = figure.polylines(_PIECES + 1)
    starts, steps = points[:, :-1].ravel(), np.diff(points).ravel()
    # Whether the ends of one piece lie on both sides of another.
    left = ((points[:, :, None] - starts) * steps.conj()).imag > 0
    straddles = (left[:, 1:] != left[:, :-1]).reshape(len(starts), len(starts))
    crossed = (straddles & straddles.T).reshape(len(points), _PIECES, len(points), _PIECES).any(axis=(1, 3))
    return int(np.triu(crossed, 1).sum())


def _uncounted_share(graph: DegreeGraph) -> float:
    touching = sum(graph.queried in (edge.source, edge.target) for edge in graph.edges)
    return 1 - graph.answer / touching if touching else 0


def _near_miss_share(graph: DegreeGraph) -> float:
    degrees = [graph.degree(node) for node in range(len(graph.nodes))]
    return sum(abs(degree - graph.answer) == 1 for degree in degrees) / (len(degrees) - 1)
