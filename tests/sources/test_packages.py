"""npm and PyPI packages, fetched by the real clients from a registry on loopback."""

import base64
import hashlib
import json
import shutil

import pytest

from story import actions, numbered, tree, write_files


class Npm:
    source = "npm:@acme/kit"
    authorization = "Bearer hunter2"

    def __init__(self, story, site, pack):
        self.site, self.pack, self.versions = site, pack, {}
        self.scripts = dict.fromkeys(("prepack", "prepare", "install"), f"touch {story.root}/ran")
        settings = f"registry=http://{site.host}/\n//{site.host}/:_authToken=hunter2\n"
        write_files(story.user, {".npmrc": settings})

    def publish(self, version, files):
        about = {"name": "@acme/kit", "version": version, "scripts": self.scripts}
        files = {f"package/kit/{name}": text for name, text in files.items()}
        data = self.pack(files | {"package/package.json": json.dumps(about)})
        path = f"/@acme/kit/-/kit-{version}.tgz"
        digest = f"sha512-{base64.b64encode(hashlib.sha512(data).digest()).decode()}"
        dist = {"tarball": f"http://{self.site.host}{path}", "integrity": digest}
        self.versions[version] = about | {"dist": dist}
        stable = [each for each in self.versions if "-" not in each]
        tags = {"latest": stable[-1], "next": version}
        listing = {"name": "@acme/kit", "versions": self.versions, "dist-tags": tags}
        self.site.pages |= {path: data, "/@acme/kit": json.dumps(listing).encode()}
        return path


class PyPI:
    source = "pypi:acme-kit"
    authorization = f"Basic {base64.b64encode(b'ann:hunter2').decode()}"

    def __init__(self, story, site, pack):
        self.site, self.pack = site, pack
        index = f"http://ann:hunter2@{site.host}/simple"
        # These override whatever the machine's own pip.conf says.
        others = f"extra-index-url = {index}\nfind-links = {story.root}\n"
        write_files(story.user, {"pip.conf": f"[global]\nindex-url = {index}\n{others}"})
        story.env["PIP_CONFIG_FILE"] = str(story.user / "pip.conf")

    def publish(self, version, files):
        version = version.replace("-rc.", "rc")
        about = f"acme_kit-{version}.dist-info"
        files = {f"kit/{name}": text for name, text in files.items()}
        files[f"{about}/METADATA"] = f"Metadata-Version: 2.1\nName: acme-kit\nVersion: {version}\n"
        files[f"{about}/WHEEL"] = "Wheel-Version: 1.0\n"
        return self.upload(f"acme_kit-{version}-py3-none-any.whl", self.pack(files, "zip"))

    def upload(self, name, data):
        link = f'<a href="/{name}#sha256={hashlib.sha256(data).hexdigest()}">{name}</a>'
        page = self.site.pages.get("/simple/acme-kit/", b"<!DOCTYPE html>") + link.encode()
        self.site.pages |= {f"/{name}": data, "/simple/acme-kit/": page}
        return f"/{name}"


@pytest.fixture(params=[Npm, PyPI])
def registry(request, story, site, pack):
    if request.param is Npm and not shutil.which("npm"):
        pytest.skip("npm is not installed")
    site.authorization = request.param.authorization
    return request.param(story, site, pack)


def test_a_copy_of_a_package_is_adopted_and_then_follows_the_registry(story, site, registry):
    for n in (1, 2):
        registry.publish(f"{n}.0.0", {"a.md": numbered("a", l9=f"from {n}"), "b.md": f"{n}\n"})
    registry.publish("3.0.0-rc.1", {"a.md": numbered("a", l9="from 3"), "b.md": "3\n"})
    story.write({"a.md": numbered("a", l2="mine", l9="from 1"), "b.md": "1\n"})
    report = story.json("add", registry.source, "--subdir", "kit")
    assert report["adopted"]["release"] == "1.0.0"
    assert actions(report) == {"a.md": "merge", "b.md": "update"}
    assert story.read("a.md") == numbered("a", l2="mine", l9="from 2")

    site.asked.clear()
    story.run("status")
    assert not site.asked
    story.run("upgrade", "--ref", ">=3.0.0-rc.1")
    assert story.read("a.md") == numbered("a", l2="mine", l9="from 3")
    assert not (story.root / "ran").exists()
    kept = (story.home, story.user / ".cache" / "mosaic")
    assert "hunter2" not in str([tree(folder, everything=True) for folder in kept])


def test_a_package_that_differs_from_its_digest_is_refused(story, site, registry, pack):
    path = registry.publish("1.0.0", {"a.md": "a\n"})
    site.pages[path] = pack({"package/a.md": "b\n"}, "zip" if path.endswith("whl") else "tar.gz")
    assert story.json("add", registry.source, code=1)["error"]["kind"] == "digest"
    assert not story.home.exists()


def test_a_refusal_is_told_without_the_credentials(story, site, registry):
    site.authorization = "another"
    message = story.run("add", registry.source, code=1).stderr
    assert registry.source in message and "hunter2" not in message


def test_a_source_package_is_never_built(story, site, pack):
    setup = {"acme-kit-1.0/setup.py": f"open({str(story.root / 'ran')!r}, 'w')"}
    PyPI(story, site, pack).upload("acme-kit-1.0.tar.gz", pack(setup))
    assert "no wheel" in story.run("add", PyPI.source, code=1).stderr
    assert not (story.root / "ran").exists()


@pytest.mark.parametrize("source", ["npm:./kit", "npm:acme/kit", "npm:kit.tgz", "pypi:-e", "npm:"])
def test_only_a_name_is_handed_to_a_client(story, source):
    assert "not a package's name" in story.refused("add", source)


def test_a_missing_client_is_named(story):
    assert "needs the npm program" in story.refused("add", "npm:kit", env={"PATH": str(story.root)})
