"""How to point each harness at the mock model, and ask it one thing."""

import json
import os
import subprocess
import tempfile
from typing import NamedTuple

PROMPT = "Say ok, please."


class Recipe(NamedTuple):
    global_file: str
    args: list[str]
    env: dict[str, str]
    files: dict[str, str]
    """Settings, under the user's folder."""


def claude(url):
    off = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY")
    env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy"} | dict.fromkeys(off, "1")
    return Recipe(".claude/CLAUDE.md", ["-p", PROMPT], env, {})


def codex(url):
    settings = f"""\
model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
"""
    args = ["exec", "--skip-git-repo-check", PROMPT]
    return Recipe(".codex/AGENTS.md", args, {"MOCK_KEY": "dummy"}, {".codex/config.toml": settings})


def copilot(url):
    # It will not start without a root certificate, even for plain HTTP, and /etc is empty.
    root = os.path.join(tempfile.gettempdir(), "root.pem")
    with open(root, "wb") as stream:
        subprocess.run(["node", "-p", "tls.rootCertificates[0]"], stdout=stream, check=True)
    env = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "m",
        "COPILOT_CACHE_HOME": os.path.join(tempfile.gettempdir(), "copilot"),  # unpacked only once
        "SSL_CERT_FILE": root,
    }
    return Recipe(".copilot/copilot-instructions.md", ["-p", PROMPT], env, {})


def gemini(url):
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    env = {
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }
    files = {".gemini/settings.json": json.dumps(settings)}
    return Recipe(".gemini/GEMINI.md", [PROMPT, "-m", "gemini-2.5-flash"], env, files)


def opencode(url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"m": {}},
    }
    settings = {"model": "mock/m", "autoupdate": False, "share": "disabled"}
    off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    env = {f"OPENCODE_DISABLE_{name}": "1" for name in off} | {"npm_config_offline": "true"}
    text = json.dumps(settings | {"provider": {"mock": provider}})
    files = {".config/opencode/opencode.json": text}
    return Recipe(".config/opencode/AGENTS.md", ["run", *PROMPT.split()], env, files)


def pi(url):
    provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "dummy"}
    models = {"providers": {"mock": provider | {"models": [{"id": "m"}]}}}
    env = {"PI_OFFLINE": "1", "PI_TELEMETRY": "0", "PI_SKIP_VERSION_CHECK": "1"}
    args = ["--provider", "mock", "--model", "m", "-p", PROMPT]
    return Recipe(".pi/agent/AGENTS.md", args, env, {".pi/agent/models.json": json.dumps(models)})


RECIPES = {recipe.__name__: recipe for recipe in (claude, codex, copilot, gemini, opencode, pi)}
