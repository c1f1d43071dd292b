import pytest

from mosaic_install.errors import MosaicError
from mosaic_install.release.manifest import parse
from mosaic_install.text.formats import format_of

NAMES = {
    "markdown": "a.md rules/A.MDC",
    "json": "a.json a.json5 .babelrc .env.json a.json.example",
    "json-or-yaml": ".prettierrc web/.eslintrc",
    "toml": "a.toml Pipfile",
    "yaml": ".prettierrc.yml .clang-format",
    "ini": "php.ini 50-server.cnf samba/smb.conf .editorconfig",
    "systemd": "ssh.service a.timer ssh.service.d/override.conf",
    "env": ".env .env.local app.env .env.example",
    "properties": "logging.properties",
    "conf": "redis.conf conf.d/a.conf sites-available/default",
    "ssh": "sshd_config .ssh/config sshd_config.d/a.conf",
    "nginx": "nginx.conf nginx/conf.d/a.conf nginx/sites-available/example.org",
    "ignore": ".gitignore .dockerignore Python.gitignore",
    "xml": "server.xml",
    "lines": "run.sh Makefile env conf ignore a.d/md pg_hba.conf .envrc .default",
}


@pytest.mark.parametrize("name", NAMES)
def test_a_path_shows_its_format(name):
    paths = NAMES[name].split()
    assert {path: format_of(path).name for path in paths} == dict.fromkeys(paths, name)


def test_the_closest_rule_of_the_manifest_gives_the_format():
    rules = [
        {"path": "./"},
        {"path": "etc/", "format": "ini"},
        {"path": "etc/data/"},
        {"path": "etc/site", "format": "nginx"},
    ]
    manifest = parse({"files": rules}, "mosaic.toml")
    paths = ("a.json", "etc/a.json", "etc/data/a.json", "etc/site", "etc/site2")
    assert [manifest.format_of(path).name for path in paths] == [
        *("json", "ini", "json", "nginx", "ini")
    ]


def test_an_unknown_format_is_refused():
    with pytest.raises(MosaicError, match="the format must be one of markdown, json"):
        parse({"files": [{"path": "a", "format": "csv"}]}, "mosaic.toml")
