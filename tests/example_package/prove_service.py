"""The example package's life under real dpkg, nginx and PostgreSQL. Run by `make prove-service`."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from example_package.releases import RELEASES

from story import PROJECT, tree

NGINX, POSTGRESQL = "etc/nginx/nginx.conf", "etc/postgresql/postgresql.conf"
SITE, HARDENING = "etc/nginx/sites-available/default", "etc/nginx/conf.d/hardening.conf"
STATES = ("var/lib/acme-nginx", "var/lib/acme-postgresql")
ENTER = """
for suite in "$1"/opt/*; do mount --bind -o ro "$2/servers-${suite##*/}" "$suite"; done
root=$1 && shift 2 && exec chroot "$root" "$@"
"""


class Machine:
    """A copy of a clean Debian root with no network, and mosaic's package installed."""

    def __init__(self, root):
        self.root, self.roots = root, Path(os.environ["DEBIAN_ROOTS"]).resolve()
        subprocess.run(["cp", "-aH", self.roots / "bookworm", root], check=True)
        for folder in ("proof", "var/log/nginx", "var/lib/nginx"):
            (root / folder).mkdir()
        for release in RELEASES:
            (root / "opt" / release.suite).mkdir()
            release.package(root / "proof")
        (package,) = PROJECT.glob("dist/*.deb")
        shutil.copy(package, root / "proof/mosaic.deb")
        self.run("dpkg", "-i", "/proof/mosaic.deb")

    def run(self, *words):
        done = subprocess.run(
            ["unshare", "--mount", "--net", "sh", "-ec", ENTER, "-", self.root, self.roots, *words],
            env={"PATH": "/usr/sbin:/usr/bin"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout

    def install(self, number):
        """Install a release, and have its own servers judge whatever is live then."""
        said = self.run("dpkg", "-i", f"/proof/acme-servers-{number}.deb")
        print(said)
        release = RELEASES[number - 1]
        assert release.nginx in self.run("nginx", "-v")
        assert f") {release.postgresql}." in self.run("postgres", "--version")
        self.is_valid()
        return " ".join(said.split())

    def is_valid(self):
        assert "test is successful" in self.run("nginx", "-t")
        assert self.setting("port") == "5432"

    def setting(self, name):
        postgres = ("postgres", "-C", name, "-D", "/etc/postgresql")
        return self.run("runuser", "-u", "postgres", "--", *postgres).splitlines()[-1]

    def read(self, path):
        return (self.root / path).read_text()

    def replace(self, path, old, new):
        assert self.read(path).count(old) == 1, old
        (self.root / path).write_text(self.read(path).replace(old, new))

    def append(self, path, text):
        with (self.root / path).open("a") as file:
            file.write(text)

    def look(self, *folders):
        return [tree(self.root / folder, everything=True) for folder in folders]


@pytest.fixture
def machine():
    assert os.geteuid() == 0, "This needs root, for chroot: use sudo."
    with tempfile.TemporaryDirectory() as folder:
        yield Machine(Path(folder, "root"))


def test_three_releases_over_an_admins_edits(machine):
    machine.install(1)
    assert machine.read(NGINX) == RELEASES[0].files("nginx")["nginx.conf"]
    edit_release_1(machine)

    said = machine.install(2)
    assert "Your http.error_log is now error_log." in said
    assert "stats_temp_directory is no longer used" in said
    main, http = machine.read(NGINX).split("http {")
    assert "\n# Ticket 41\nerror_log /var/log/nginx/error.log warn;\n" in main
    assert "error_log" not in http
    assert "# stats_temp_directory = '/run/stats'" in machine.read(POSTGRESQL)
    has_the_first_edits(machine)

    # Release 3 changes ssl_protocols too, and starts to set server_tokens.
    protocols = "TLSv1 TLSv1.1 TLSv1.2 TLSv1.3;"
    machine.replace(NGINX, protocols, "TLSv1.3;")
    machine.append(HARDENING, "server_tokens off;\n")
    machine.append(POSTGRESQL, "force_parallel_mode = on\t# to find a bug\n")
    machine.is_valid()
    assert "nginx.conf (conflict near line 35)" in held_back(machine)
    assert machine.setting("debug_parallel_query") == "on"
    assert "debug_parallel_query = on\t# to find a bug\n" in machine.read(POSTGRESQL)
    assert "# vacuum_defer_cleanup_age = 1000" in machine.read(POSTGRESQL)
    machine.replace(NGINX, "ssl_protocols TLSv1.3;", f"ssl_protocols {protocols}")
    assert f'"server_tokens" directive is duplicate in /{HARDENING}:2' in held_back(machine)
    machine.replace(HARDENING, "server_tokens off;\n", "")

    machine.install(3)
    assert "worker_cpu_affinity auto;" in machine.read(NGINX)
    assert "ssl_protocols TLSv1.2 TLSv1.3;" in machine.read(NGINX)
    has_the_first_edits(machine)
    settled = machine.look("etc/nginx", "etc/postgresql", *STATES)
    machine.install(3)
    assert machine.look("etc/nginx", "etc/postgresql", *STATES) == settled

    machine.run("dpkg", "--purge", "acme-servers")
    assert not any((machine.root / state).exists() for state in STATES)
    left = {path for each in machine.look("etc/nginx", "etc/postgresql") for path in each}
    own = {"conf.d", "conf.d/hardening.conf", "sites-enabled", "sites-enabled/default"}
    edited = {"nginx.conf", "sites-available", "sites-available/default", "postgresql.conf"}
    assert left == own | edited
    elsewhere = ("/etc", "/var", "/root", "/tmp", "/run", "-path", "/var/lib/dpkg", "-prune", "-o")
    assert machine.run("find", *elsewhere, "-name", "*mosaic*", "-print") == ""


def test_a_release_is_skipped(machine):
    machine.install(1)
    edit_release_1(machine)
    machine.replace(POSTGRESQL, "#force_parallel_mode = off", "force_parallel_mode = regress")
    machine.install(3)
    has_the_first_edits(machine)
    assert "worker_cpu_affinity auto;" in machine.read(NGINX)
    assert machine.setting("debug_parallel_query") == "regress"


def edit_release_1(machine):
    log = "\terror_log /var/log/nginx/error.log"
    machine.replace(NGINX, f"{log};", f"\t# Ticket 41\n{log} warn;")
    machine.replace(NGINX, "worker_connections 768;", "worker_connections 4096;")
    machine.replace(NGINX, "\tsendfile on;\n", "\tsendfile on;\n\tclient_max_body_size 64m;\n")
    machine.replace(SITE, "\troot /var/www/html;", "\troot /srv/shop;")
    for folder in ("conf.d", "sites-enabled"):
        (machine.root / "etc/nginx" / folder).mkdir()
    (machine.root / "etc/nginx/sites-enabled/default").symlink_to(f"/{SITE}")
    machine.append(HARDENING, "add_header X-Frame-Options DENY;\n")
    machine.replace(POSTGRESQL, "#shared_buffers = 32MB", "shared_buffers = 1GB")
    stats = "stats_temp_directory = '/run/stats'"
    machine.replace(POSTGRESQL, "#stats_temp_directory = 'pg_stat_tmp'", stats)
    machine.replace(POSTGRESQL, "#vacuum_defer_cleanup_age = 0", "vacuum_defer_cleanup_age = 1000")
    machine.append(POSTGRESQL, "work_mem = 64MB\n")
    machine.is_valid()


def has_the_first_edits(machine):
    in_force = machine.run("nginx", "-T")
    for line in ("connections 4096;", "size 64m;", "root /srv/shop;", "log warn;", "DENY;"):
        assert in_force.count(line) == 1, line
    assert (machine.setting("shared_buffers"), machine.setting("work_mem")) == ("131072", "65536")
    assert machine.run("stat", "-c", "%a %U:%G", f"/{POSTGRESQL}") == "640 postgres:postgres\n"


def held_back(machine):
    """Install release 3, which must leave nginx's config and its state as they are."""
    before = machine.look("etc/nginx", STATES[0])
    said = machine.install(3)
    assert machine.look("etc/nginx", STATES[0]) == before
    return said
