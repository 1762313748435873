"""The inventory as a split stores it: the role of the data set's files, and of each of its columns."""

from collections.abc import Collection, Mapping

import msgspec

from inspector.base.words import listed
from inspector.data.cases import Cases
from inspector.split.building.existing_split import earlier_split
from inspector.split.format.metadata import InventoryRecord

_COMPARED, _NOT_COMPARED = "compared", "not compared"
_ROLES = ("id", "partition", "label", "group", _COMPARED, _NOT_COMPARED)


def inventory_record(cases: Cases, compared: Collection[str]) -> InventoryRecord | None:
    """`compared` are the columns that a scan compared. A split keeps its record, with the roles it gains."""
    listing, chosen = cases.listing, cases.columns
    gained = dict.fromkeys(filter(None, (*chosen.groups, chosen.time)), "group")
    gained |= dict.fromkeys(compared, _COMPARED)
    if earlier := earlier_split(listing):
        if (before := earlier.split.metadata.inventory) is None:
            return None
        keys = {column.name: column.key for column in earlier.split.metadata.columns}
        roles = {
            name: gained.get(keys.get(name, name), role) if role == _NOT_COMPARED else role
            for name, role in before.columns.items()
        }
        return msgspec.structs.replace(before, columns=roles)
    gained |= {name: _COMPARED for name, found in listing.table.resolved.items() if found in compared}
    named = {name: role for role, name in chosen.roles.items() if name and role != "path"}
    # The layout's own column of partitions, and the paths that were looked up, are not in the data set.
    added = {listing.partition, *listing.table.resolved.values()}
    names = (name for name in listing.table.cells.columns if name not in added)
    roles = {name: named.get(name) or gained.get(name, _NOT_COMPARED) for name in names}
    return InventoryRecord(cases.inventory.record(), roles, listing.more_paths, listing.compared or ())


def columns_line(roles: Mapping[str, str]) -> str:
    """`Columns: id "id"; compared "question", "answer"; not compared "source".`"""
    by_role = {role: [name for name in roles if roles[name] == role] for role in _ROLES}
    return f"Columns: {'; '.join(f'{role} {listed(names, 4)}' for role, names in by_role.items() if names)}."
