"""The one table of file formats, and the names that files of each go by."""

from typing import Literal, NamedTuple


class Format(NamedTuple):
    name: str
    kind: Literal["markdown", "data", "settings", "lines"]
    """`data` nests maps and lists, and `settings` has one setting to a line."""
    has_stanzas: bool = False
    """Whether a line such as `interface eth0` may head those below it, for all that is known."""

    @property
    def is_keyed(self) -> bool:
        """Whether its files merge by key."""
        return self.kind in ("data", "settings")


SKILL_FILE = "SKILL.md"
"""A folder that holds this file is one skill, however deep it lies and whatever is under it."""

MARKDOWN = Format("markdown", "markdown")
LINES = Format("lines", "lines")
XML = Format("xml", "lines")
FRONT_MATTER = Format("front-matter", "data")
"""The text between the dashes at the top of a Markdown file. No whole file has this format."""

MAX_KEYED_SIZE = 4 * 2**20
"""A text with more characters is not read by key, which takes many times its size in memory."""

_DATA = ("json", "toml", "yaml", "json-or-yaml")
_SETTINGS = ("ini", "systemd", "env", "properties", "conf", "ssh", "nginx", "ignore")

FORMATS = {
    "markdown": MARKDOWN,
    **{name: Format(name, "data") for name in _DATA},
    **{name: Format(name, "settings", name in ("ini", "conf")) for name in _SETTINGS},
    "xml": XML,
    "lines": LINES,
}
"""By the name that a manifest's `format` gives."""


def _table(words: dict[str, str]) -> dict[str, Format]:
    return {word: FORMATS[name] for name, listed in words.items() for word in listed.split()}


_BY_NAME = _table(
    {
        "json": ".babelrc .bowerrc .firebaserc .hintrc .jscsrc .jshintrc .swcrc .watchmanconfig",
        "json-or-yaml": ".commitlintrc .eslintrc .lintstagedrc .postcssrc .prettierrc .releaserc "
        ".remarkrc .stylelintrc",
        "yaml": ".clang-format .clang-tidy .clangd .condarc .gemrc .yamllint citation.cff",
        "toml": "pipfile",
        "ini": ".coveragerc .editorconfig .flake8 .gitconfig .gitmodules .hgrc .npmrc .pylintrc "
        ".pypirc gitconfig jail.conf jail.local pip.conf pylintrc smb.conf supervisord.conf",
        "systemd": "journald.conf logind.conf resolved.conf timesyncd.conf",
        "env": ".flaskenv",
        "conf": "login.defs",
        "ssh": "ssh_config sshd_config",
        "nginx": "nginx.conf fastcgi_params proxy_params",
        # Tables and programs, whose first word is no key.
        "lines": "pg_hba.conf pg_ident.conf limits.conf access.conf ld.so.conf pam.conf pf.conf "
        "rsyslog.conf syslog.conf haproxy.cfg grub.cfg",
    }
)
_BY_SUFFIX = _table(
    {
        "markdown": "md markdown mdc mdx",
        "json": "json jsonc json5 code-workspace code-snippets webmanifest",
        "toml": "toml",
        "yaml": "yaml yml",
        "ini": "ini cfg desktop repo ini-development ini-production",
        "systemd": "service socket timer mount automount target slice swap network netdev",
        "env": "env",
        "properties": "properties",
        "conf": "conf",
        "nginx": "nginx",
        "xml": "xml xsd xsl xslt svg plist csproj props",
    }
)
_BY_FOLDER = _table(
    {
        "ssh": "ssh_config.d sshd_config.d",
        "nginx": "nginx",
    }
)
_COPY_SUFFIXES = ("example", "sample", "dist", "default", "parked")
_FLAT_CONF = ("redis.conf", "valkey.conf", "dnsmasq.conf")


def format_of(path: str, declared: str | None = None) -> Format:
    """The format that a manifest declares for a file, or else the one that its path shows."""
    if declared:
        return FORMATS[declared]
    *folders, name = path.lower().replace("\\", "/").split("/")
    stem, dot, suffix = name.rpartition(".")
    if stem and suffix in _COPY_SUFFIXES:
        return format_of("/".join([*folders, stem]))
    if name in _BY_NAME:
        return _BY_NAME[name]
    if dot and suffix == "cnf":
        return FORMATS["ini"]._replace(has_stanzas=False)
    if dot and suffix != "conf" and suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if name.startswith(".env."):
        return FORMATS["env"]
    if dot and suffix.endswith("ignore"):
        return FORMATS["ignore"]
    if suffix == "conf" and dot:
        # In a folder such as `conf.d`, it may be another program's file about that one.
        if name in _FLAT_CONF and not "".join(folders).endswith(".d"):
            return _conf_in(folders)._replace(has_stanzas=False)
        return _conf_in(folders)
    return FORMATS["ssh"] if [*folders[-1:], name] == [".ssh", "config"] else _site_in(folders)


def is_prose(path: str) -> bool:
    """Whether a file's text can be read as blocks of Markdown, as plain text can."""
    return format_of(path) == MARKDOWN or path.lower().endswith(".txt")


def _conf_in(folders: list[str]) -> Format:
    """Many programs name their files `*.conf`, so the folder tells whose it is."""
    if folders and folders[-1].endswith(".d") and format_of(folders[-1][:-2]).name == "systemd":
        return FORMATS["systemd"]
    return next((_BY_FOLDER[name] for name in folders if name in _BY_FOLDER), FORMATS["conf"])


def _site_in(folders: list[str]) -> Format:
    """A web server's sites have names such as `default` and `example.org`."""
    is_site = folders[-1:] in (["sites-available"], ["sites-enabled"])
    return _conf_in(folders) if is_site else LINES
