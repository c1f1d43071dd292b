"""The three releases of the example package, made from Debian's nginx and PostgreSQL.

$DEBIAN_ROOTS/servers-SUITE holds a suite's servers, unpacked. The config files come from there too,
unless $CONFIG_PAIRS names a folder that has them as PROJECT/VERSION/FILE.
"""

import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

EXAMPLE = Path(__file__).resolve().parents[2] / "packaging/examples/service"


class Release(NamedTuple):
    number: int
    suite: str
    nginx: str
    postgresql: str

    @property
    def servers(self):
        return Path(os.environ["DEBIAN_ROOTS"], f"servers-{self.suite}").resolve()

    def files(self, project):
        """A framework's texts, by their paths in its home."""
        etc, share = self.servers / "etc/nginx", self.servers / "usr/share/postgresql"
        places = {name: etc / name for name in ("nginx.conf", "sites-available/default")}
        if project == "postgresql":
            places = {"postgresql.conf": share / self.postgresql / "postgresql.conf.sample"}
        if pairs := os.environ.get("CONFIG_PAIRS"):
            folder = Path(pairs, project, getattr(self, project))
            places = {path: folder / Path(path).name for path in places}
        if project == "nginx":
            places["mime.types"] = etc / "mime.types"
        return {path: place.read_text() for path, place in places.items()}

    def migrations(self, project):
        """The files of this release's migrations and the earlier ones, by number."""
        found = (EXAMPLE / "migrations" / project / "config").glob("*.toml")
        return {int(path.stem): path.read_text() for path in found if int(path.stem) <= self.number}

    def filled(self, name):
        return (EXAMPLE / name).read_text().replace("@RELEASE@", str(self.number))

    def package(self, folder):
        """Build the .deb. Its servers run from /opt/SUITE, with that suite's own libraries."""
        tree = folder / f"acme-servers-{self.number}"
        shutil.copytree(EXAMPLE / "DEBIAN", tree / "DEBIAN")
        texts = {"DEBIAN/control": self.filled("DEBIAN/control")}
        for project in ("nginx", "postgresql"):
            files = self.files(project) | {"mosaic.toml": self.filled(f"{project}.toml.in")}
            files["migrations/.keep"] = ""
            files |= {f"migrations/config/{n}.toml": t for n, t in self.migrations(project).items()}
            texts |= {f"usr/share/acme-servers/{project}/{p}": text for p, text in files.items()}
        texts["usr/sbin/nginx"] = self._launcher("usr/sbin/nginx")
        postgres = f"usr/lib/postgresql/{self.postgresql}/bin/postgres"
        texts["usr/bin/postgres"] = self._launcher(postgres)
        for path, text in texts.items():
            (tree / path).parent.mkdir(parents=True, exist_ok=True)
            (tree / path).write_text(text)
            (tree / path).chmod(0o755 if text.startswith("#!/bin/sh") else 0o644)
        subprocess.run(["dpkg-deb", "--root-owner-group", "--build", tree], check=True)
        shutil.rmtree(tree)

    def _launcher(self, program):
        def inside(path):
            return f"/opt/{self.suite}/{path.relative_to(self.servers)}"

        folders = [*self.servers.glob("lib/*-linux-*"), *self.servers.glob("usr/lib/*-linux-*")]
        folders = [folder for folder in folders if folder.is_dir()]
        loader = next(path for folder in folders for path in folder.glob("ld-linux*"))
        libraries = ":".join(map(inside, folders))
        start = f"{inside(loader)} --library-path {libraries} /opt/{self.suite}/{program}"
        return f'#!/bin/sh\nexec {start} "$@"\n'


RELEASES = (
    Release(1, "bullseye", "1.18.0", "13"),
    Release(2, "bookworm", "1.22.1", "15"),
    Release(3, "trixie", "1.26.3", "17"),
)
