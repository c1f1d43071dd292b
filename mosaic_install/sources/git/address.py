"""A repository's address, with the credentials taken out of it."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from mosaic_install.errors import MosaicError

_HOST = r"(?P<host>\w[\w.-]*|\[[\w:.%]+\])"
_URL = rf"(?P<scheme>https?|ssh|git)://(?:(?P<login>[^/]*)@)?{_HOST}(?P<port>:\d+)?(/[^@?#]*)?"
_SSH_SHORTHAND = rf"(?:\w[\w.+-]*@)?{_HOST}:(?![:-]|//)[^@]+"


class Address(NamedTuple):
    location: str
    """A path, or a URL that is safe to store and to print."""
    user: str = ""
    password: str = ""

    def __repr__(self) -> str:
        return f"Address({self.location!r})"


def parse_url(url: str) -> Address:
    """Accept only the transports that are built into git: the others run a program."""
    if url.startswith("gh:"):
        return _on_github(url.removeprefix("gh:"))
    if url.isprintable():
        url = re.sub(r"^file://([^/]*@)?(localhost)?(?=/)", "file://", url)
        if url.startswith("file:///") or re.fullmatch(_SSH_SHORTHAND, url):
            return Address(url)
        if found := re.fullmatch(_URL, url):
            scheme, login, host, port, path = found.groups("")
            user, _, password = login.partition(":")
            place = (host + port + path).rstrip("/")
            if scheme == "ssh" and user:
                if not unquote(user).startswith("-"):
                    return Address(f"ssh://{user}@{place}")
            # Over HTTP the user name goes too, since it is often a token.
            elif unquote(login).isprintable():
                return Address(f"{scheme}://{place}", unquote(user), unquote(password))
    # What was typed is not repeated: there is no telling which part of it is a secret.
    raise MosaicError(
        "source",
        "The source is neither a folder nor a git URL. Give --source a path, USER@HOST:PATH, or an "
        "https, http, ssh, git or file:/// URL, with / ? # and @ percent-encoded in a password.",
    )


def _on_github(repository: str) -> Address:
    found = re.fullmatch(r"(\w[\w-]*/(?!\.+/?$)[\w.-]+?)(?:\.git)?/?", repository, re.ASCII)
    if not found:
        raise MosaicError(
            "source",
            "Write a repository on GitHub as gh:OWNER/REPO. "
            "Choose a release with --ref, and a folder with --subdir.",
        )
    return Address(f"https://github.com/{found[1]}")


def without_secrets(text: str, address: Address) -> str:
    """Git's words, less the credentials that a server or the user's git config put in them."""
    text = re.sub(r"(https?://)[^/\s]*@", r"\1", text)
    for secret in filter(None, (address.password, address.user)):
        text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text)
    return text
