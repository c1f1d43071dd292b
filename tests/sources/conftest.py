"""Repositories to install from, and a loopback server that wants a password."""

import base64
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from story import write_files


class Repo:
    """An author's working repository."""

    def __init__(self, story, name, *init):
        self.path = story.root / name
        self.path.mkdir()
        self.url = self.path.as_uri()
        self.env = {"HOME": str(self.path), "PATH": story.env["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            self.env |= {f"GIT_{role}_NAME": "Author", f"GIT_{role}_EMAIL": "author@example.com"}
        self.git("init", "-b", "main", *init)

    def git(self, *args, input=None):
        command = ["git", "-C", self.path, *args]
        done = subprocess.run(command, env=self.env, input=input, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, files, tag=None, key=None):
        write_files(self.path, files)
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Change")
        if key:
            signing = ("-c", "gpg.format=ssh", "-c", f"user.signingKey={key}")
            self.git(*signing, "tag", "-f", "-s", "-m", tag, tag)
        elif tag:
            self.git("tag", "-f", tag)
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def new_repo(story):
    return lambda name, *init: Repo(story, name, *init)


@pytest.fixture
def repo(new_repo):
    return new_repo("acme")


@pytest.fixture
def spy(story):
    """Puts a git on PATH that notes its arguments and the objects asked of it."""
    folder, real = story.root / "spy", shutil.which("git")
    script = f"""#!/bin/sh
echo "$*" >> {folder}/calls
case "$*" in *cat-file*) exec 3<&0; tee -a {folder}/asked <&3 | {real} "$@" & exit;; esac
exec {real} "$@"
"""
    write_files(folder, {"git": script, "calls": "", "asked": ""})
    story.env["PATH"] = f"{folder}:{story.env['PATH']}"
    return folder


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        login = base64.b64decode(self.headers.get("Authorization", "")[6:]).decode()
        server.logins.append(login)
        if server.redirect:
            return self.answer(302, {"Location": server.redirect + self.path})
        if login != server.login:
            return self.answer(401, {"WWW-Authenticate": 'Basic realm="acme"'})
        path, _, query = self.path.partition("?")
        cgi = {"GIT_PROJECT_ROOT": server.root, "GIT_HTTP_EXPORT_ALL": "1", "PATH_INFO": path}
        cgi |= {"QUERY_STRING": query, "REQUEST_METHOD": self.command}
        cgi["CONTENT_TYPE"] = self.headers.get("Content-Type", "")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        backend = [shutil.which("git"), "http-backend"]
        output = subprocess.run(backend, env=cgi, input=body, capture_output=True).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        return self.answer(200, dict(h.split(": ", 1) for h in head.decode().splitlines()), body)

    do_POST = do_GET

    def answer(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(story):
    """Serves the story's repositories to one `user:password`."""
    servers = []

    def start(login, redirect=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.root, server.login, server.redirect = str(story.root), login, redirect
        server.logins, server.host = [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
