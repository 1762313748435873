"""Graph Inspector: find, explain and repair leaks in evaluation data.

Only the names in `__all__` are public. They load on first use, so that the command starts quickly.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from inspector.api import (
        Export,
        Repair,
        apply,
        evaluate_chains,
        evaluate_split,
        export,
        generate,
        repair,
        verify,
    )
    from inspector.base.errors import InputError, NoPlanError, VerificationError
    from inspector.split.applying import Applied
    from inspector.split.importing import Imported, import_split
    from inspector.split.scanning import Scanned, scan

__all__ = [
    "Applied",
    "Export",
    "Imported",
    "InputError",
    "NoPlanError",
    "Repair",
    "Scanned",
    "VerificationError",
    "apply",
    "evaluate_chains",
    "evaluate_split",
    "export",
    "generate",
    "import_split",
    "repair",
    "scan",
    "verify",
]
_HOMES = {
    "Applied": "split.applying",
    "Imported": "split.importing",
    "import_split": "split.importing",
    "Scanned": "split.scanning",
    "scan": "split.scanning",
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'inspector' has no attribute {name!r}")
        home = "base.errors" if name.endswith("Error") else "api"
        return getattr(importlib.import_module(f"inspector.{_HOMES.get(name, home)}"), name)
