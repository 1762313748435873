"""Asks for a row's target, and for a new row's name, and shows what the edit would lead to."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtWidgets import QWidget

from inspector.base.arrays import NO_INDICES, Indices
from inspector.base.words import counted, quoted, shown
from inspector.chains.edits import as_typed
from inspector.chains.model import LITERALS, as_target, name_fault
from inspector.gui.chains.view import BLOCKED, VALUES, ChainsView
from inspector.gui.dialogs import Dialog
from inspector.gui.table import Column, Table
from inspector.gui.widgets import GOOD, WARN, WRONG, card, field, label, set_look
from inspector.gui.worker import Worker


@dataclass(frozen=True, eq=False)
class _Preview:
    text: str
    tone: str
    offers: Indices  # the nodes whose names hold what was typed


class RowDialog(Dialog):
    """Retargets the given rows or, with none, adds one."""

    def __init__(
        self, parent: QWidget, viewer: Worker, view: ChainsView, rows: Indices, name: str = ""
    ) -> None:
        chains, is_new = view.state.chains, not len(rows)
        subject = (
            shown(chains.name(chains.source[rows[0]]), 40) if len(rows) == 1 else counted(len(rows), "row")
        )
        super().__init__(parent, *(("Add a row", "Add") if is_new else (f"Retarget {subject}", "Retarget")))
        self._viewer, self._view, self._sources, self._offered = viewer, view, chains.source[rows], NO_INDICES
        self.name, self.target = field("Evaluation"), field("Target", "An evaluation, true or false")
        self.reason, self.consequence = field("Reason", "Optional; it goes into the trail"), label(wrap=True)
        self.offers = Table("Matching names", [Column("Name"), Column("Value", 80)], "No name matches.")
        self.offers.horizontalHeader().hide()
        self.offers.setFixedHeight(134)
        self.consequence.setFixedHeight(36)
        self.set_body(
            *((label("Evaluation", "muted"), self.name) if is_new else ()),
            *(label("Target", "muted"), self.target, card(self.offers, margin=4), self.consequence),
            *(label("Reason", "muted"), self.reason),
        )
        self.setFixedWidth(460)
        self.name.setText(name)
        self.name.textChanged.connect(lambda: self._check(relist=False))
        self.target.textEdited.connect(lambda: self._check(relist=True))
        self.offers.selection_edited.connect(self._take_offer)
        self.offers.row_activated.connect(self.confirm.click)
        self._is_open = True
        self.finished.connect(self._forget)
        (self.name if is_new and not name else self.target).setFocus()
        self._check(relist=True)

    def _forget(self) -> None:
        self._is_open = False

    def _take_offer(self) -> None:
        for position in self.offers.selected_rows():
            self.target.setText(self._view.state.chains.name(self._offered[position]))
            self._check(relist=False)

    def _check(self, relist: bool) -> None:
        view, sources, name, target = self._view, self._sources, self.name.text(), self.target.text()
        is_named = len(sources) or not name_fault(as_typed(view.state, name))
        self.confirm.setEnabled(bool(is_named and as_typed(view.state, target)))

        def show(preview: _Preview) -> None:
            if not self._is_open:
                return
            self.consequence.setText(preview.text)
            set_look(self.consequence, tone=preview.tone)
            if relist:
                chains, nodes = view.state.chains, preview.offers
                self._offered = nodes
                self.offers.set_rows(
                    len(nodes), lambda at: [chains.name(nodes[at]), VALUES[view.value[nodes[at]]]]
                )

        topic = "row-offers" if relist else "row-consequence"
        self._viewer.run(lambda job: _preview(view, sources, name, target), show, topic=topic)


def _preview(view: ChainsView, sources: Indices, name: str, target: str) -> _Preview:
    name, target = as_typed(view.state, name), as_target(as_typed(view.state, target))
    offers = np.flatnonzero(view.resolution.is_defined & view.matching(target))
    return _Preview(*_consequence(view, sources, name, target), offers)


def _consequence(view: ChainsView, sources: Indices, name: str, target: str) -> tuple[str, str]:
    nodes, definitions = view.state.chains.nodes_of([name, target]), view.resolution.definitions
    if name and (fault := name_fault(name)):
        return fault[0], WRONG
    if name in nodes:
        if definitions[nodes[name]]:
            return f"{quoted(name, 30)} has a row already, so this makes a duplicate.", WARN
        sources = np.array([nodes[name]])
    node = nodes.get(target)
    if not target:
        return "", ""
    if name == target or (node is not None and view.forest.passes_through(node, sources)):
        return f"{quoted(target, 30)} leads back here, so this makes a cycle.", WARN
    if node is None or (node >= len(LITERALS) and not definitions[node]):
        return f"No row defines {quoted(target, 30)} yet.", WARN
    if view.value[node] == BLOCKED:
        return f"{quoted(target, 30)} is {shown(view.outcome_of(node), 70)}.", WARN
    return f"The value will be {view.outcome_of(node)}.", GOOD
