"""Repositories to install from, and a loopback server that wants a password."""

import base64
import io
import shutil
import subprocess
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from story import write_files
from systems import WINDOWS, environment


class Repo:
    """An author's working repository."""

    def __init__(self, story, name, *init):
        self.path = story.root / name
        self.path.mkdir()
        self.url = self.path.as_uri()
        self.env = environment(self.path, story.env["PATH"]) | {"GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            self.env |= {f"GIT_{role}_NAME": "Author", f"GIT_{role}_EMAIL": "author@example.com"}
        self.git("init", "-b", "main", *init)

    def git(self, *args, input=None):
        command = ["git", "-C", self.path, *args]
        done = subprocess.run(
            command, env=self.env, input=input and input.encode(), capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    def commit(self, files, tag=None, key=None):
        write_files(self.path, files)
        self.git("add", "-A")
        scripts = [name for name, text in files.items() if text and text[:2] in ("#!", b"#!")]
        if scripts and WINDOWS:
            self.git("update-index", "--chmod=+x", "--", *scripts)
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
    if WINDOWS:
        pytest.skip("it runs a script for sh")
    folder, real = story.root / "spy", shutil.which("git")
    script = f"""#!/bin/sh
echo "$*" >> {folder}/calls
case "$*" in *cat-file*) exec 3<&0; tee -a {folder}/asked <&3 | {real} "$@" & exit;; esac
exec {real} "$@"
"""
    write_files(folder, {"git": script, "calls": "", "asked": ""})
    story.env["PATH"] = f"{folder}:{story.env['PATH']}"
    return folder


class Answering(BaseHTTPRequestHandler):
    def answer(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Handler(Answering):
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


@pytest.fixture
def git_with_http():
    programs = subprocess.check_output(["git", "--exec-path"], text=True).strip()
    if not shutil.which("git-http-backend", path=programs):
        pytest.skip("this git has no http")


@pytest.fixture
def serve(story, git_with_http):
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


class Pages(Answering):
    def do_GET(self):
        path = self.path.partition("?")[0].replace("%2f", "/")
        authorization = self.headers.get("Authorization")
        self.server.asked.append((self.path, authorization))
        page = self.server.pages.get(path)
        if self.server.authorization not in (None, authorization):
            self.answer(401, {})
        elif isinstance(page, str):
            self.answer(302, {"Location": page})
        elif page is None:
            self.answer(404, {})
        else:
            kind = "text/html" if path.endswith("/") else "application/octet-stream"
            self.answer(200, {"Content-Type": kind}, page)


@pytest.fixture
def site():
    """A loopback server of `pages`, by path: bytes, or the text of an address to redirect to."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Pages)
    server.pages, server.asked, server.authorization = {}, [], None
    server.host = f"127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def pack():
    """Makes an archive's bytes from texts by name. In a tar file, (type, target) is a link."""

    def archive(files, kind="tar.gz"):
        stream = io.BytesIO()
        if kind == "zip":
            with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as packed:
                for name, text in files.items():
                    info = zipfile.ZipInfo(name)
                    info.external_attr = (0o100755 if text.startswith("#!") else 0o100644) << 16
                    packed.writestr(info, text, zipfile.ZIP_DEFLATED)
            return stream.getvalue()
        with tarfile.open(fileobj=stream, mode=f"w:{kind[4:]}") as packed:
            for name, text in files.items():
                info = tarfile.TarInfo(name)
                if isinstance(text, tuple):
                    (info.type, info.linkname), text = text, ""
                info.size, info.mode = len(text.encode()), 0o755 if text[:2] == "#!" else 0o644
                packed.addfile(info, io.BytesIO(text.encode()))
        return stream.getvalue()

    return archive
