"""Degree tasks for tests, stated and drawn without the product's geometry."""

import cmath
import copy
import io
import json
import math
import struct
import zlib
from dataclasses import dataclass

import zstandard
from PIL import Image, ImageDraw

from inspector.picture_tasks import contract
from inspector.picture_tasks.checks.run import check_instance
from inspector.picture_tasks.records import schema

SHARD = "trace_shard_0001.jsonl.zst"
RING = {name: 300 + 240j + 170 * cmath.exp(2j * math.pi * k / 6) for k, name in enumerate("ABCDEF")}
EDGES = [("A", "B"), ("C", "A"), ("A", "D", 300 + 180j), ("B", "C"), ("E", "F"), ("D", "E")]
RADIUS = 25
QUESTIONS = {
    "degree": "How many edges touch node {}?",
    "in_degree": "How many arrows point into node {}?",
    "out_degree": "How many arrows leave node {}?",
    "total_degree": "What is the total degree of node {}?",
}


@dataclass
class Task:
    row: dict
    trace: dict
    picture: Image.Image

    def copy(self):
        return Task(copy.deepcopy(self.row), copy.deepcopy(self.trace), self.picture.copy())

    @property
    def nodes(self):
        return {e["label"]: e for e in self.trace["scene_ir"]["entities"] if e["entity_kind"] == "graph_node"}

    @property
    def centers(self):
        return {label: complex(*node["center_px"]) for label, node in self.nodes.items()}

    @property
    def edges(self):
        """Each as (source, target, control point or None)."""
        return [
            (e["node_u_label"], e["node_v_label"], e["control_px"] and complex(*e["control_px"]))
            for e in self.trace["scene_ir"]["entities"]
            if e["entity_kind"] == "graph_edge"
        ]

    @property
    def run(self):
        return self.trace["execution_trace"]

    @property
    def directed(self):
        return self.run["graph_directionality"] == "directed"

    def seal(self, line=0):
        """Make the id and the record's hash right again."""
        self.row["instance_id"] = self.trace["instance_id"] = schema.instance_id(self.row)
        digest = schema.record_hash(json.dumps(self.trace).encode())
        self.row["trace_ref"] = {"shard_id": SHARD, "line_index": line, "trace_record_hash": digest}
        return self

    def findings(self):
        self.seal()
        return check_instance(json.dumps(self.row).encode(), json.dumps(self.trace).encode(), self.picture)

    def found(self):
        return {(finding.severity, finding.code) for finding in self.findings()}


def pair(point):
    return [point.real, point.imag]


def make_task(edges=EDGES, centers=RING, mode="out_degree", queried="A", shape="circle", seed=1, **colours):
    query = contract.QUERY_OF_MODE[mode]
    label_format = contract.format_of_label(queried)
    question = QUESTIONS[mode].format(contract.label_in_prompt(queried, label_format))
    prompts = {
        "answer_only": f'{question}\nReply like {{"answer":2}}',
        "answer_and_annotation": f'{question}\nReply like {{"annotation":[],"answer":0}}',
    }
    row = {
        "instance_version": "v0",
        "instance_seed": seed,
        "domain": "graph",
        "task": contract.TASK,
        "query_id": query.id,
        "prompt": prompts["answer_and_annotation"],
        "prompt_variants": prompts,
        "images": [{"image_id": "img0", "format": "png", "image_hash": "", "path": ""}],
        "reward_contract": {},
        "versions": {},
    }
    centers = {label: complex(round(at.real), round(at.imag)) for label, at in centers.items()}
    corner = RADIUS + RADIUS * 1j
    nodes = [
        {
            "entity_kind": "graph_node",
            "label": label,
            "center_px": pair(at),
            "bbox_xyxy": pair(at - corner) + pair(at + corner),
        }
        for label, at in centers.items()
    ]
    trace = {
        "scene_ir": {"entities": nodes},
        "execution_trace": {
            "graph_directionality": query.directionality,
            "degree_mode": mode,
            "query_label": queried,
            "label_variant": label_format,
            "layout_variant_used": "circular",
            "layout_variant_requested": "circular",
        },
        "query_spec": {"prompt_variants": {name: {"prompt": text} for name, text in prompts.items()}},
        "render_spec": {"canvas_size": [600, 480], "style": {"node_shape_variant": shape}},
    }
    task = Task(row, trace, None)
    restate(task, edges)
    task.picture = draw(task, **colours)
    return task


def restate(task, edges):
    """Give the records these edges, and all that follows from them. The picture stays as it is."""
    edges = [(*edge, None)[:3] for edge in edges]
    nodes, run = task.nodes, task.run
    for label, node in nodes.items():
        after, before = [v for u, v, _ in edges if u == label], [u for u, v, _ in edges if v == label]
        node.update(
            degree=len(after + before), neighbors=after + before, successors=after, predecessors=before
        )
    task.trace["scene_ir"].pop("relations", None)
    task.trace["scene_ir"]["entities"] = [*nodes.values()] + [
        {
            "entity_kind": "graph_edge",
            "node_u_label": u,
            "node_v_label": v,
            "control_px": control and pair(control),
        }
        for u, v, control in edges
    ]
    ends = {"in_degree": slice(1, 2), "out_degree": slice(0, 1)}.get(run["degree_mode"], slice(0, 2))
    counted = [edge[:2] for edge in edges if run["query_label"] in edge[ends]]
    segments = [[nodes[u]["center_px"], nodes[v]["center_px"]] for u, v in counted]
    run.update(target_degree=len(counted), edge_count=len(edges), matching_edges=counted)
    task.trace["projected_annotation"] = {"segment_set": copy.deepcopy(segments)}
    task.trace["witness_symbolic"] = {"count": len(counted)}
    for record in (task.row, task.trace):
        record["answer_gt"] = {"type": "integer", "value": len(counted)}
        record["annotation_gt"] = {"type": "segment_set", "value": copy.deepcopy(segments)}
    return task


def draw_edge(pen, start, stop, control, radius, colour, head, width=4):
    control = (start + stop) / 2 if control is None else control
    curve = [
        (1 - t) ** 2 * start + 2 * t * (1 - t) * control + t * t * stop for t in (k / 600 for k in range(601))
    ]
    line = [point for point in curve if min(abs(point - start), abs(point - stop)) >= radius]
    if len(line) < 2:
        return
    tip, way = line[-1], (line[-1] - line[-2]) / abs(line[-1] - line[-2])
    if head:
        pen.polygon([tuple(pair(tip + way * corner)) for corner in (0, -12 + 7j, -12 - 7j)], colour)
        line = [point for point in line if abs(point - tip) >= 10] or line
    pen.line([tuple(pair(point)) for point in [*line[::24], line[-1]]], colour, width)


def draw(task, paper="white", ink="#556070", fill="#2060c0", text="white", width=4):
    picture = Image.new("RGB", task.trace["render_spec"]["canvas_size"], paper)
    pen, centers = ImageDraw.Draw(picture), task.centers
    for u, v, control in task.edges:
        draw_edge(pen, centers[u], centers[v], control, RADIUS, ink, task.directed, width)
    for label, node in task.nodes.items():
        shape = task.trace["render_spec"]["style"]["node_shape_variant"]
        if shape == "hexagon":
            pen.regular_polygon((*node["center_px"], RADIUS), 6, 30, fill)
        else:
            pen.rounded_rectangle(node["bbox_xyxy"], 8 if shape == "rounded_square" else RADIUS, fill)
        pen.text(node["center_px"], label[:3], text, anchor="mm", font_size=18)
    return picture


def write_dataset(folder, tasks):
    """Write the tasks with every reference and hash right."""
    (folder / "images").mkdir(parents=True)
    (folder / "traces").mkdir()
    rows, traces = [], []
    for line, task in enumerate(tasks):
        png = io.BytesIO()
        task.picture.save(png, "PNG", compress_level=1)
        task.row["images"][0].update(
            path=f"images/{line:06}.png", image_hash=schema.bytes_hash(png.getvalue())
        )
        (folder / task.row["images"][0]["path"]).write_bytes(png.getvalue())
        task.seal(line)
        rows.append(json.dumps(task.row) + "\n")
        traces.append(json.dumps(task.trace) + "\n")
    (folder / contract.ROWS_FILE).write_bytes("".join(rows).encode())
    (folder / "traces" / SHARD).write_bytes(zstandard.compress("".join(traces).encode()))
    return folder


def claim_size(path, side):
    """Change only a PNG's header, so that decoding it would fail."""
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


def mixed_tasks():
    """Five tasks: clean, wrong answer, merged edges, a layout that fell back, clean and undirected."""
    wrong, fallen = make_task(mode="in_degree", seed=2, fill="#903050"), make_task(seed=4, shape="hexagon")
    wrong.row["answer_gt"]["value"] = 3
    fallen.run["layout_variant_requested"] = "spring"
    merged = make_task([("A", "D"), ("A", "C", 100 + 240j), ("E", "F")], seed=3)
    return [make_task(), wrong, merged, fallen, make_task(mode="degree", seed=5)]


def read_tasks(folder):
    """The tasks of a data set with one shard, in order."""
    with zstandard.open(folder / "traces" / SHARD, "rt", encoding="utf-8") as traces:
        rows = (folder / contract.ROWS_FILE).read_text("utf-8").splitlines()
        for row, trace in zip(map(json.loads, rows), traces, strict=True):
            yield Task(row, json.loads(trace), Image.open(folder / row["images"][0]["path"]).convert("RGB"))
