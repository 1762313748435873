"""What a split stores of a scan against benchmarks, and of a corpus that was streamed past them."""

import msgspec


class BenchmarkRecord(msgspec.Struct, frozen=True):
    partition: str
    layout: str
    sources: dict[str, str]  # the SHA-256 of each file that listed its cases, by name
    within: str = ""  # its path from the first source's folder, if it lies in that


class ShardRecord(msgspec.Struct, frozen=True):
    name: str  # its path from the corpus's folder
    partition: str
    documents: int
    hits: int  # the documents that are cases
    size: int
    sha256: str


class AgainstRecord(msgspec.Struct, frozen=True):
    benchmarks: tuple[BenchmarkRecord, ...]
    columns: tuple[str, ...]  # those of the first source
    shards: tuple[ShardRecord, ...] = ()  # if it is a corpus, of which only documents with a hit are cases

    @property
    def partitions(self) -> list[str]:
        return [each.partition for each in self.benchmarks]

    def unlisted(self, partition: str) -> int:
        """How many of a partition's documents have no hit, and so are no cases."""
        return sum(each.documents - each.hits for each in self.shards if each.partition == partition)

    @property
    def documents(self) -> int:
        return sum(each.documents for each in self.shards)
