"""Graph Inspector: find, explain and repair leaks in evaluation data.

Only the names in `__all__` are public. They load on first use, so that the command starts quickly.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from inspector.api.dealing import NewSplit, component_ids, make_split
    from inspector.api.documents import evaluate_chains, evaluate_split
    from inspector.api.picture_tasks import generate
    from inspector.api.reviews import Export, Repair, Score, apply, export, repair, score, verify
    from inspector.api.splits import Imported, Scanned, import_split, scan
    from inspector.base.errors import InputError, NoPlanError, VerificationError
    from inspector.split.applying import Applied

__all__ = [
    "Applied",
    "Export",
    "Imported",
    "InputError",
    "NewSplit",
    "NoPlanError",
    "Repair",
    "Scanned",
    "Score",
    "VerificationError",
    "apply",
    "component_ids",
    "evaluate_chains",
    "evaluate_split",
    "export",
    "generate",
    "import_split",
    "make_split",
    "repair",
    "scan",
    "score",
    "verify",
]
_HOMES = {
    "api.dealing": ("NewSplit", "component_ids", "make_split"),
    "api.documents": ("evaluate_chains", "evaluate_split"),
    "api.picture_tasks": ("generate",),
    "api.reviews": ("Export", "Repair", "Score", "apply", "export", "repair", "score", "verify"),
    "api.splits": ("Imported", "Scanned", "import_split", "scan"),
    "base.errors": ("InputError", "NoPlanError", "VerificationError"),
    "split.applying": ("Applied",),
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f"inspector.{home}"), name)
        raise AttributeError(f"module 'inspector' has no attribute {name!r}")
