"""What `check --json` is timed against: the same result from networkx, with no checks of the input."""

import json
import sys
from pathlib import Path

import networkx as nx

if __name__ == "__main__":
    document = json.loads(Path(sys.argv[1]).read_bytes())
    place = {case["id"]: case["partition"] for case in document["cases"]}
    graph = nx.empty_graph(place)
    graph.add_edges_from(document["links"])
    found = sorted(map(sorted, nx.connected_components(graph)))
    leaks = [ids for ids in found if len(set(map(place.get, ids))) > 1]
    print(json.dumps({"components": found, "mixed": leaks, "valid": not leaks}, separators=(",", ":")))
