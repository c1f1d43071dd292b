"""The keys that a home trusts, and whether one of them signed a tag."""

import os
import re
from collections.abc import Sequence
from tempfile import TemporaryDirectory

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import read_file
from mosaic_install.sources.git.objects import Objects
from mosaic_install.sources.git.process import run
from mosaic_install.sources.git.refs import Ref
from mosaic_install.system.programs import find_program
from mosaic_install.text.encoding import readable

_SIGNER = r"(\S.*?\s(?:ssh|ecdsa|sk)-\S+\s+AAAA[A-Za-z0-9+/]+=*)(?:\s.*)?"
_LONGEST_LINE = 10_000


def read_signers(name: str) -> list[str]:
    """The entries of an allowed_signers file. Comments are dropped: the record gets committed."""
    signers = []
    for number, line in enumerate(readable(read_file(name)[0], name).splitlines(), 1):
        line = line.strip()
        if line and not line.startswith("#"):
            found = re.fullmatch(_SIGNER, line) if len(line) <= _LONGEST_LINE else None
            if not found:
                raise MosaicError(
                    "signers",
                    f"{name}, line {number}, is not a signer. Write a name and then a public key, "
                    "as in: releases@example.com ssh-ed25519 AAAA...",
                )
            signers.append(found[1])
    if not signers:
        raise MosaicError(
            "signers", f"{name} names no signer. Add one, or drop the pin with --signers none."
        )
    return signers


def objection(objects: Objects, ref: Ref, signers: Sequence[str]) -> str | None:
    """Why a ref is not a release that one of the signers made, or None if it is one."""
    if not ref.is_tag:
        return "is not a tag, so it has no signature"
    tag = objects.read(ref.id, ref.name)
    if tag.kind != "tag":
        return "is a lightweight tag, so it has no signature"
    # Git takes the last of these lines for the start of the signature.
    kinds = re.findall(rb"^-----BEGIN (SSH|PGP|SIGNED) ", tag.data, re.MULTILINE)
    if not kinds:
        return "is not signed"
    if kinds[-1] != b"SSH":
        return "has a PGP or X.509 signature, and only SSH signatures count"
    # The signature covers the name inside the tag. Git does not compare that with the ref's.
    _object, _type, name_line, *_ = tag.data.split(b"\n", 3)
    if name_line != b"tag " + os.fsencode(ref.name):
        return "was signed under another name"
    return None if _verifies(objects.folder, tag.id, signers) else "is not signed by a pinned key"


def _verifies(clone: str, tag: str, signers: Sequence[str]) -> bool:
    if not find_program("ssh-keygen"):
        raise MosaicError(
            "signature", "Checking a signature needs ssh-keygen on PATH. Install OpenSSH."
        )
    with TemporaryDirectory() as scratch:
        allowed = os.path.join(scratch, "allowed_signers")
        with open(allowed, "wb") as stream:
            stream.write("".join(f"{line}\n" for line in signers).encode(errors="replace"))
        keys = f"gpg.ssh.allowedSignersFile={allowed}"
        return run(clone, "-c", keys, "-c", "gpg.minTrustLevel=fully", "verify-tag", tag).ok
