"""Which files of a source are the shards of a corpus."""

from dataclasses import dataclass
from pathlib import Path

from inspector.base.errors import explained_os_errors
from inspector.base.progress import Progress, silent
from inspector.data.corpus.shards import READ_ERRORS, has_lines, is_shard_name, open_table, schema_of
from inspector.data.files import glob_test, may_be_case, refuse_broken_names, walk
from inspector.data.inventory import FileRoles, Inventory, SourceFiles, take_inventory
from inspector.data.layouts.listing import DatasetSource
from inspector.data.media import is_picture_name
from inspector.data.names import partition_word
from inspector.data.options import CaseOptions

LAYOUT = "corpus"
# Files that Hugging Face writes beside shards to describe them.
_BOOKKEEPING = ("dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json")


@dataclass(frozen=True, eq=False)
class Corpus:
    folder: Path
    shards: dict[str, str | None]  # each one's path from the folder, and the partition that its name tells
    inventory: Inventory

    @property
    def paths(self) -> list[Path]:
        """In full, for workers that start elsewhere."""
        return [self.folder.absolute() / name for name in self.shards]

    @property
    def has_pictures(self) -> bool:
        """Whether pictures lie beside the shards or, to judge by the first, inside them."""
        names = [name for names in self.inventory.files.values() for name in names]
        if sum(map(is_picture_name, names)) > len(self.shards):
            return True
        try:
            return not has_lines(self.paths[0]) and _has_bytes(self.paths[0])
        except READ_ERRORS:
            return False


def list_corpus(path: Path, options: CaseOptions, inputs: list[Path], progress: Progress = silent) -> Corpus:
    """It has no shards if the source is something else. `inputs` are other files of the command."""
    with explained_os_errors(path, "read", "Check the path and its permissions."):
        path.stat()
        folder, names = (path, walk(path, progress)) if path.is_dir() else (path.parent, [path.name])
    is_ignored, others = glob_test(options.ignore), [each.resolve() for each in inputs]
    shards: dict[str, str | None] = {
        name: _partition_of(name)
        for name in names
        if is_shard_name(name)
        and may_be_case(name)
        and not is_ignored(name)
        and not any(map((folder / name).resolve().is_relative_to, others))
    }
    if options.files:
        shards = {name: key for key, picked in DatasetSource(path, options).picked.items() for name in picked}
        names = list(shards)
        shards = shards if all(map(is_shard_name, shards)) else {}
    refuse_broken_names(folder, shards)
    roles = FileRoles(shards, index=[name for name in names if name.rpartition("/")[2] in _BOOKKEEPING])
    if not shards:
        return Corpus(folder, {}, Inventory())
    inputs = [folder / name for name in names if any(map((folder / name).resolve().is_relative_to, others))]
    return Corpus(folder, shards, take_inventory(SourceFiles(folder, names, options.ignore, inputs), roles))


def _partition_of(name: str) -> str | None:
    word = partition_word(name)
    return word and word.lower()


def _has_bytes(path: Path) -> bool:
    with open_table(path) as table:
        return any("binary" in str(kind) for kind in schema_of(table).types)
