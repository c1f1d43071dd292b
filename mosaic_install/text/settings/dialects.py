"""How each format of settings file is written, and which of its keys may repeat.

Patterns are kept as text, so that only those of the format in use are compiled.
"""

from typing import Literal, NamedTuple

QUOTED = r""""(?>[^"\\]|\\.)*+"?|(?<!\w)'[^']*+'"""
_NEVER = "(?!)"
_INI_SECTION = r"\[[^\]]+\]+\s*(?:[#;].*)?"

Continuation = Literal[
    "backslash",
    "indent",
    "indent after =",
    "quote",
    "bracket",
    "closer",
    "semicolon",
    "semicolon, if used",
]


class Dialect(NamedTuple):
    comment_signs: tuple[str, ...]
    setting: str
    """Matches a setting's whole text, with the groups `key` and `value`."""
    default: str
    """Matches a comment, less its sign, that is a setting which is not in force."""
    section: str = _NEVER
    """Matches a header, which lasts until the next one."""
    block: str = _NEVER
    """Matches a header, which lasts until `block_end`."""
    block_end: str = _NEVER
    note: str = _NEVER
    """Finds the start of a comment that follows a value."""
    continues: tuple[Continuation, ...] = ()
    ignored_in_keys: str | None = None
    """With any text here, even an empty one, the case of letters is ignored too."""
    repeatable: str = _NEVER
    """Matches the keys whose lines add up. A file that repeats another key shows that it may."""
    ordered: str = _NEVER
    """Matches the repeatable keys whose lines take effect in their order."""

    @property
    def has_blocks(self) -> bool:
        return self.block != _NEVER


_NGINX_REPEATABLE = (
    r"include|listen|server|server_name|index|allow|deny|set|rewrite|env|load_module|error_page"
    r"|(?:access|error)_log|log_format|add_(?:header|trailer)|\w+_(?:set|hide|pass)_header"
    r"|\w+_param|limit_(?:req|conn)(?:_zone)?|set_real_ip_from|ssl_certificate(?:_key)?"
    r"|sub_filter|proxy_redirect|\w+_cache_(?:path|valid)|auth_request_set"
)
_BRACE, _BRACE_END = r".*\{", r"\};?\s*(?:#.*)?"

DIALECTS = {
    "ini": Dialect(
        comment_signs=("#", ";"),
        setting=r"(?P<key>[\w.-]+(?=\s*:\s)|![^\s]+|[^=\n]*)\s*[=:]?\s*(?P<value>.*)",
        default=r"\s*[\w.*\[\]-]+(?: [\w.*:-]+){0,4}\s*=.*|[a-z]+(?:[-_][a-z]+)+",
        section=_INI_SECTION,
        note=r"\s[#;]\s",
        continues=("backslash", "indent", "closer"),
        ignored_in_keys=" \t_-",
        repeatable=r".*\[\]|(?:zend)?extension|!?include(?:dir)?|fetch|(?:push)?insteadof"
        r"|pluginloadadd|(?:replicate|binlog)(?:wild)?(?:do|ignore)(?:db|table)",
    ),
    "systemd": Dialect(
        comment_signs=("#", ";"),
        setting=r"(?P<key>[\w.-]+)\s*=\s*(?P<value>.*)",
        default=r"\s*[A-Z]\w+=.*",
        section=_INI_SECTION,
        continues=("backslash",),
        repeatable=r"Documentation|Wants|Requires|Requisite|BindsTo|PartOf|Conflicts|Before|After"
        r"|Alias|Also|WantedBy|RequiredBy|RequiresMountsFor|(?:Condition|Assert)\w+|Listen\w+"
        r"|Exec(?:Condition|Reload|Stop|St(?:art|op)(?:Pre|Post))|\w*Environment(?:File)?|\w+Paths"
        r"|SupplementaryGroups|CapabilityBoundingSet|AmbientCapabilities|SystemCallFilter"
        r"|(?:Load|Set)Credential\w*|DeviceAllow|IPAddress(?:Allow|Deny)|OnCalendar|Address|DNS",
        ordered=r"Exec\w+|EnvironmentFile|SystemCallFilter|CapabilityBoundingSet",
    ),
    "env": Dialect(
        comment_signs=("#",),
        setting=r"(?:export\s+)?(?P<key>[\w.-]+)\s*(?:=\s*|$)(?P<value>.*)",
        default=r"\s*(?:export\s+)?[A-Za-z_][\w.]*=.*",
        note=r"\s#",
        continues=("quote",),
    ),
    "properties": Dialect(
        comment_signs=("#", "!"),
        setting=r"(?P<key>(?:[^\s=:\\]|\\.)*)\s*[=:]?\s*(?P<value>.*)",
        default=r"\s*[\w.\[\]/-]+\s*=.*",
        continues=("backslash",),
    ),
    "conf": Dialect(
        comment_signs=("#", ";", "//"),
        setting=r"(?P<key>[^\s=]*?)(?:\s*\+?=\s*|:?\s+|;?$)(?P<value>.*)",
        default=r"\s*[A-Za-z_][\w.-]*\s*=.*|[A-Za-z][\w.-]+:?\s+\S+(?:\s+\S+){0,3}(?<![.,:])"
        r"|\s*[a-z][\w.-]+:?\s+\S+(?<![.,:])|\s*[a-z]+(?:[-_][a-z]+)+:?(?:\s+\S+){2,4}(?<![.,:])",
        section=rf"{_INI_SECTION}|[\w-]+:",
        block=rf"{_BRACE}|<[A-Za-z][^<]*>",
        block_end=rf"{_BRACE_END}|</\w+>",
        note=r"\s#",
        continues=("backslash", "indent after =", "bracket", "closer", "semicolon, if used"),
        ignored_in_keys="",
        repeatable=rf"(?!server$|index$|\w+_log$|ssl_cert)(?:{_NGINX_REPEATABLE})"
        r"|!?include\w*|loadmodule|rename-command|save|client-output-buffer-limit|nameserver"
        r"|blacklist|options|alias|acl|\w+_access|require|setenv|serveralias|rewrite(?:cond|rule)",
        ordered=r"allow|deny|\w+_access|rewrite\w*|!?include\w*|nameserver|proxypass(?:match)?"
        r"|location ~",
    ),
    "ssh": Dialect(
        comment_signs=("#",),
        setting=r"(?P<key>\w+)\s*=?\s*(?P<value>.*)",
        default=r"[A-Z]\w+\s+\S.*|\s+(?:[A-Z][a-z]*[A-Z0-9]\w*\s+\S.*|[A-Z]\w+\s+\S+(?<![.:]))",
        section=r"(?i:match|host)[\s=].*",
        note=r"\s#",
        ignored_in_keys="",
        repeatable=r"include|port|listenaddress|host(?:key|certificate)|(?:accept|send)env"
        r"|(?:allow|deny)(?:users|groups)|subsystem|(?:identity|certificate)file|\w+forward",
        ordered="include",
    ),
    "nginx": Dialect(
        comment_signs=("#",),
        setting=r"(?P<key>[^{}\n]++(?=\{.*\}$)|[^\s;]+)\s*(?P<value>.*)",
        default=r"\s*[a-z]\w+(?:\s[^;]*)?;\s*(?:#.*)?",
        block=_BRACE,
        block_end=_BRACE_END,
        note=r"(?<=[\s;])#",
        continues=("semicolon",),
        repeatable=_NGINX_REPEATABLE,
        ordered=r"allow|deny|rewrite|set|location ~",
    ),
    "ignore": Dialect(
        comment_signs=("#",),
        setting=r"(?P<value>!?)(?P<key>.*)",
        default=_NEVER,
    ),
}
