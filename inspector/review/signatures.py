"""Signatures in OpenSSH's format. All cryptography is ssh-keygen's, so anyone can check them without us."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Container, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from inspector.base.errors import InputError, refusal
from inspector.base.files import read_bytes
from inspector.base.processes import run_program
from inspector.base.spelling import option
from inspector.base.words import shown

FOLDER = "signatures"
_NAMESPACE = "graph-inspector"
_PROGRAM = "ssh-keygen"
_STATEMENT = "Graph Inspector signature 1\nsigner: {}\nevent: {}\n"
_STATEMENT_FORM = re.compile(_STATEMENT.format('(".*")', "([0-9a-f]{64})"))
_STATEMENT_NAME = re.compile(rf"{FOLDER}/[1-9][0-9]{{0,8}}\.txt")
_PUBLIC_KEY = re.compile(r"key::(.*)|((?:ssh|ecdsa|sk)-\S+ .*)", re.DOTALL)
_PRINCIPALS = re.compile(rb'^[ \t]*("[^"\n]*"|\S+)', re.MULTILINE)  # the first field of a signers line
_COMMA = "\x1f"  # stands for a comma within a name
_SECONDS = 60  # long enough to touch a security key


@dataclass(frozen=True)
class Signature:
    """The signer vouches for the trail up to the event with that hash."""

    signer: str
    event: str
    armored: bytes

    @property
    def statement(self) -> bytes:
        return _STATEMENT.format(json.dumps(self.signer, ensure_ascii=False), self.event).encode()

    def files(self, name: str) -> dict[str, bytes]:
        return {name: self.statement, f"{name}.sig": self.armored}

    def is_intact(self) -> bool:
        """Whether some key signed this very statement. That proves no name."""
        return self._why_refused("check-novalidate") is None

    def why_not_by(self, name: str, signers: Path) -> str | None:
        """None if `signers` lists the key for that name, and the key is valid today."""
        with tempfile.TemporaryDirectory() as folder:
            (copy := Path(folder, "signers")).write_bytes(_with_whole_names(read_bytes(signers), name))
            failure = self._why_refused("verify", "-f", copy, "-I", name.replace(",", _COMMA))
        return failure and failure.replace(str(copy), shown(signers.name))

    def _why_refused(self, action: str, *options: str | Path) -> str | None:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "statement.sig")).write_bytes(self.armored)
            return _ssh_keygen([action, "-s", path, *options], self.statement)[1]


def can_check() -> bool:
    return shutil.which(_PROGRAM) is not None


def signed(signer: str, event: str, key: str) -> Signature:
    """`key` is what git's user.signingkey takes: a private key's file, or a public key in an agent."""
    statement = Signature(signer, event, b"").statement
    with tempfile.TemporaryDirectory() as folder:
        if "PRIVATE KEY" in key:  # it must not get into a message
            raise refusal("", "This is the private key itself.", "Give the name of its file.", option("sign"))
        if literal := _PUBLIC_KEY.fullmatch(key):
            (path := Path(folder, "key.pub")).write_text(literal[1] or literal[2], errors="replace")
        else:
            path = key_file(key).absolute()
        armored, failure = _ssh_keygen(["sign", "-f", path], statement)
    if failure is not None:
        hint = "A key with a passphrase, or a public key, signs through an agent: add it with ssh-add."
        raise refusal(shown(key), f"This key cannot sign. ssh-keygen says: {failure}", hint)
    return Signature(signer, event, armored)


def key_file(key: str) -> Path:
    return Path(os.path.expanduser(key))  # noqa: PTH111 (Path.expanduser raises on ~nobody)


def free_name(taken: Container[str]) -> str:
    return next(name for number in count(1) if (name := f"{FOLDER}/{number}.txt") not in taken)


def is_signature_file(name: str) -> bool:
    return _STATEMENT_NAME.fullmatch(name.removesuffix(".sig")) is not None


def signatures_in(files: Mapping[str, bytes]) -> dict[str, Signature]:
    """By the name of the statement's file. Raises InputError for a statement or a signature on its own."""
    names = sorted({name.removesuffix(".sig") for name in files if is_signature_file(name)}, key=_by_number)
    return {name: _signature(name, files) for name in names}


def check_signers_file(path: Path) -> None:
    if not can_check():
        raise _no_program()
    read_bytes(path)


def _with_whole_names(signers: bytes, name: str) -> bytes:
    """The signers file, with the commas within names masked, since ssh-keygen splits names at a comma.

    A comma is within a name when a space follows it, or when the line lists exactly the name that is sought.
    """

    def masked(found: re.Match[bytes]) -> bytes:
        is_one_name = b", " in found[0] or found[0].strip(b' \t"') == name.encode()
        return found[0].replace(b",", _COMMA.encode()) if is_one_name else found[0]

    return _PRINCIPALS.sub(masked, signers)


def _signature(name: str, files: Mapping[str, bytes]) -> Signature:
    for part in name, f"{name}.sig":
        if part not in files:
            raise refusal(part, "The file is missing.")
    try:
        found = _STATEMENT_FORM.fullmatch(files[name].decode())
        signature = Signature(json.loads(found[1]), found[2], files[f"{name}.sig"]) if found else None
        if signature and signature.statement == files[name]:
            return signature
    except ValueError:
        pass
    raise refusal(name, "The file is not a signer's statement.")


def _by_number(name: str) -> tuple[int, str]:
    return len(name), name


def _ssh_keygen(arguments: list[str | Path], statement: bytes) -> tuple[bytes, str | None]:
    if not can_check():
        raise _no_program()
    command = [_PROGRAM, "-Y", *arguments, "-n", _NAMESPACE]
    output, failure = run_program(command, statement, _SECONDS, SSH_ASKPASS_REQUIRE="never")
    return output, None if failure is None else shown(" ".join(failure.split()) or "It does not verify.", 300)


def _no_program() -> InputError:
    return refusal("", "Signatures need ssh-keygen, which is not installed.", "Install OpenSSH 8.7 or later.")
