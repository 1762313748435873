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

__all__ = [
    "Applied",
    "Export",
    "Imported",
    "InputError",
    "NoPlanError",
    "Repair",
    "VerificationError",
    "apply",
    "evaluate_chains",
    "evaluate_split",
    "export",
    "generate",
    "import_split",
    "repair",
    "verify",
]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'inspector' has no attribute {name!r}")
        home = "base.errors" if name.endswith("Error") else "api"
        if name in ("Imported", "import_split"):
            home = "split.importing"
        if name == "Applied":
            home = "split.applying"
        return getattr(importlib.import_module(f"inspector.{home}"), name)
