"""Personal data and secrets. What is found is never repeated, since CI logs are often public."""

import re
from collections.abc import Callable, Iterable, Iterator

from mosaic_install.authoring.lint.subject import Flaw, Subject, Text, texts_of
from mosaic_install.release.manifest import MANIFEST
from mosaic_install.text.encoding import decode

_HOME = r"(?:(?<![\w.}>)~-])/(?:var/home|home|Users)/|(?i:\b[a-z]:?[\\/]+Users[\\/]+))(\w[\w.-]*+)"
_NOBODY = (
    r"(?i)(your|my|some)?[-_.]?(user)?[-_.]?(name)?|you|me|example|foo|alice|bob|dev|someone"
    r"|(john|jane)[._-]?(doe)?|shared|public|default|runner|ubuntu|node|vscode|linuxbrew|app"
)
_EMAIL = r"(?<![\w.+/-])([\w.+-]++)@((?:[\w-]++\.)+[a-zA-Z]{2,})(?![\w-]|:\S)"
_NO_MAILBOX = r"(?i)git|no-?reply|you|your.*|user|name|email|test|someone|(john|jane)(.doe)?"
_NO_DOMAIN = r"(?i)(^|\.)(example(\.\w+)?|test|invalid|localhost|local|md|png|jpg|svg|js|service)$"
_SECRETS = (
    r"-----BEGIN (?:[A-Z]+ )*PRIVATE KEY",
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"\b(?:gh[pousr]_|github_pat_|glpat-|npm_|pypi-|hf_|xox[abprs]-|[sr]k_live_|AIza|sk-)"
    r"(?=[\w-]{0,200}[A-Z0-9])[\w-]{20,}",
    r"(?<![\w-])eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{10,}",
    r"://[\w.-]++:(?!pass|secret|token|pwd|postgres@)[\w%!+=.-]{6,}+@",
    r"(?i:password|passwd|secret|token|(?:api|access)[_-]?key)[\"']?[ \t]*[:=][ \t]*[\"']?"
    r"(?=[\w+/-]{0,200}\d)(?=[\w+/-]{0,200}[a-zA-Z])[\w+/-]{16,}+(?![.(])",
)
_DUMMY = r"(?i)example|xxxx|your|placeholder|changeme|redacted"
_NOT_IN_A_WORD = r"(?!(?<=[^\W_])[^\W_])"


def home_paths(subject: Subject) -> Iterator[Flaw]:
    message = "A path in someone's home folder. Write ~, $HOME or {{ home }}."
    return _search(_published(subject), _HOME, message, lambda m: re.fullmatch(_NOBODY, m[1]))


def emails(subject: Subject) -> Iterator[Flaw]:
    def is_nobody(found: re.Match[str]) -> object:
        return re.fullmatch(_NO_MAILBOX, found[1]) or re.search(_NO_DOMAIN, found[2])

    message = "An e-mail address. Ask for it as a question, or use one at example.com."
    return _search(_published(subject), _EMAIL, message, is_nobody)


def secrets(subject: Subject) -> Iterator[Flaw]:
    """Past releases are searched too. Their other flaws are history, but a secret still works."""
    texts = list(_published(subject))
    for past in subject.past:
        folder = past.tree.name.removeprefix(subject.release.tree.name)[1:].replace("\\", "/")
        texts += (text._replace(source=f"{folder}/{text.source}") for text in texts_of(past))
    message = "This looks like a key, a token or a password. Revoke it, and remove it."
    yield from _search(texts, "|".join(_SECRETS), message, lambda m: re.search(_DUMMY, m[0]))
    for question in subject.release.manifest.questions:
        if question.secret and question.default:
            message = f"The secret {question.key} has a default, which every user gets. Remove it."
            yield Flaw(MANIFEST, None, message)


def denied(subject: Subject) -> Iterator[Flaw]:
    texts = [_without_deny_list(text) for text in _published(subject)]
    for number, term in enumerate(subject.settings.deny, 1):
        words = r"\s+".join(map(re.escape, term.split()))
        pattern = f"(?i){_NOT_IN_A_WORD}{words}{_NOT_IN_A_WORD}"
        message = f"Entry {number} of the deny list. Remove it."
        yield from _search(texts, pattern, message, lambda _: False)
        yield from (Flaw(t.source, None, message) for t in texts if re.search(pattern, t.source))


def _published(subject: Subject) -> Iterator[Text]:
    """The shipped files, and the manifest and the migrations, whose text reaches users too."""
    yield from subject.texts
    tree, migrations = subject.release.tree, subject.release.manifest.migrations
    files = {MANIFEST: tree.file(MANIFEST)}
    if migrations:
        folder = migrations.rstrip("/")
        steps = tree.subtree(folder).files("", lambda name: not name.endswith(("/", ".toml")))
        files |= {f"{folder}/{name}": file for name, file in (steps or {}).items()}
    yield from (Text(p, "", decode(file.blob.read()) or "") for p, file in files.items() if file)


def _without_deny_list(text: Text) -> Text:
    if text.source != MANIFEST:
        return text
    listing = r"""\bdeny\s*=\s*\[(?>"(?>\\.|[^"\\])*+"|'[^']*+'|#.*+|[^\]"'#])*+\]"""
    return text._replace(text=re.sub(listing, lambda m: "\n" * m[0].count("\n"), text.text))


def _search(
    texts: Iterable[Text], pattern: str, message: str, harmless: Callable[[re.Match[str]], object]
) -> Iterator[Flaw]:
    for source, _, text in texts:
        line, position = 1, 0
        for found in re.finditer(pattern, text):
            if not harmless(found):
                line, position = line + text.count("\n", position, found.start()), found.start()
                yield Flaw(source, line, message)
