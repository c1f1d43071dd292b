"""The built collection, under real ansible-playbook, on local homes. Run by `make prove-fleet`."""

import json
import re
import subprocess
import sys

import pytest

from story import MOSAIC, PROJECT, Story, actions, tree, write_files

CANARY, CONFLICTED, EDITED = "home00", "home07", ("home03", "home11", "home19")
RULE = "- Never deploy on a Friday."


class Fleet:
    def __init__(self, root, size):
        self.root = root
        self.stories = {f"home{n:02}": Story(root / f"home{n:02}") for n in range(size)}
        self.env = Story(root / "controller").env | {
            "ANSIBLE_FORKS": "4",
            "ANSIBLE_PIPELINING": "1",
        }
        (collection,) = PROJECT.glob("dist/mosaic-fleet-*.tar.gz")
        self.run("ansible-galaxy", "collection", "install", "--offline", collection)
        common = {
            "ansible_connection": "local",
            "ansible_python_interpreter": sys.executable,
            "mosaic_executable": MOSAIC,
        }
        hosts = {name: {"mosaic_home": str(story.home)} for name, story in self.stories.items()}
        (root / "hosts.json").write_text(json.dumps({"mosaic": {"hosts": hosts, "vars": common}}))
        (root / "company.md").write_text("# Company\n\n- Customer data stays in the region.\n")

    def run(self, *args, code=0):
        how = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        done = subprocess.run(args, cwd=self.root, env=self.env, **how)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout

    def roll_out(self, *args, code=0, **variables):
        extra = json.dumps({"mosaic_policy": str(self.root / "company.md"), **variables})
        playbook = ("ansible-playbook", "-i", "hosts.json", "mosaic.fleet.rollout")
        return self.run(*playbook, "-e", extra, *args, code=code)

    def module(self, *args, code=0, **given):
        """Run the module alone on the canary, and return its result."""
        given |= {"home": str(self.stories[CANARY].home), "executable": MOSAIC}
        task = ("-m", "mosaic.fleet.mosaic_home", "-a", json.dumps(given))
        output = self.run("ansible", CANARY, "-i", "hosts.json", *task, *args, code=code)
        return json.loads(output.rpartition(" => ")[2])

    def trees(self, everything=False):
        return {name: story.tree(everything) for name, story in self.stories.items()}


def changed(output):
    return {
        host for host, n in re.findall(r"(?m)^(\w+) +: ok=\d+ +changed=(\d+)", output) if int(n)
    }


def legacy_fleet(root, size):
    fleet = Fleet(root, size)
    for story in fleet.stories.values():
        story.start_from("legacy/v2")
    return fleet


def test_twenty_homes_are_previewed_upgraded_and_then_left_alone(tmp_path):
    fleet = legacy_fleet(tmp_path, 20)
    for name in EDITED:
        fleet.stories[name].append("STANDARDS.md", f"\n## House\n\n{RULE}\n")
    fleet.stories[CONFLICTED].replace("TOOLS.md", "after 60 minutes", "after 90 minutes")
    mine = fleet.stories[CONFLICTED].read("TOOLS.md")

    before = fleet.trees(everything=True)
    preview = fleet.roll_out("--check", "--diff")
    assert fleet.trees(everything=True) == before
    assert changed(preview) == set(fleet.stories)
    assert preview.count("+++ b/constitution/CONSTITUTION.md") == 20
    assert preview.count("mosaic resolve TOOLS.md") == 1

    real = fleet.roll_out()
    assert changed(real) == set(fleet.stories)
    assert real.count("mosaic resolve TOOLS.md") == 1
    assert fleet.stories[CONFLICTED].read("TOOLS.md") == mine
    for name, story in fleet.stories.items():
        contract = story.run("compose-contract", "claude", code=None).stdout
        assert "Customer data stays in the region." in contract
        assert (RULE in contract) == (name in EDITED)
        story.run("status", "--check", code=3 if name == CONFLICTED else 0)

    after = fleet.trees(everything=True)
    assert changed(fleet.roll_out()) == set()
    assert fleet.trees(everything=True) == after


@pytest.mark.parametrize("old_policy", [None, "- The old company rule.\n"])
def test_a_failing_canary_is_rolled_back_and_stops_the_rollout(tmp_path, old_policy):
    fleet = legacy_fleet(tmp_path, 3)
    if old_policy:
        fleet.stories[CANARY].write({"policy/company.md": old_policy})
    before = fleet.trees()
    assert changed(fleet.roll_out(mosaic_check=["false"], code=2)) == {CANARY}
    assert fleet.trees() == before


def test_a_replaced_policy_is_kept_out_of_force(tmp_path):
    fleet = legacy_fleet(tmp_path, 1)
    story = fleet.stories[CANARY]
    story.write({"policy/company.md": "- My own rule.\n"})
    fleet.roll_out()
    (backup,) = story.home.glob("policy/company.md.*~")
    assert backup.read_text() == "- My own rule.\n"
    assert "My own rule" not in story.run("compose-contract", "claude").stdout
    story.run("doctor")


def test_the_module_installs_where_there_is_no_home(tmp_path):
    fleet = Fleet(tmp_path, 1)
    story = fleet.stories[CANARY]
    assert fleet.module("--check")["changed"]
    assert tree(story.user) == {}
    assert fleet.module(answers={"user_name": "Zoë $HOME"})["changed"]
    assert "Zoë $HOME" in story.read("USER.md")
    assert not fleet.module(answers={"user_name": "Zoë $HOME"})["changed"]


def test_the_module_rolls_back_once_and_names_its_errors(tmp_path):
    fleet = legacy_fleet(tmp_path, 1)
    before = fleet.trees()
    back = {"state": "rolled_back", "snapshot": fleet.module()["snapshot"]}
    assert fleet.module(**back)["changed"]
    assert not fleet.module(**back)["changed"]
    assert fleet.module(state="rolled_back", snapshot="-x", code=2)["kind"] == "no-snapshot"
    assert "needs `snapshot`" in fleet.module(state="rolled_back", code=2)["msg"]
    assert fleet.trees() == before
    assert "rolled_back" in fleet.run("ansible-doc", "mosaic.fleet.mosaic_home")


def test_the_module_adds_upgrades_and_removes_one_framework_of_several(tmp_path):
    fleet = Fleet(tmp_path, 1)
    story = fleet.stories[CANARY]
    story.install({"own.md": "own\n"})
    before = story.tree()
    source = story.release({"a/1.md": "1\n", "a/2.md": "2\n", "b/3.md": "3\n"})
    task = {"name": "team", "source": str(source), "into": "in", "only": ["a"], "skip": ["a/2.md"]}
    added = fleet.module(**task)
    assert [(file["path"], file["framework"]) for file in added["files"]] == [("in/a/1.md", "team")]
    assert not fleet.module(**task)["changed"]
    (source / "a/1.md").write_text("better\n")
    assert actions(fleet.module(name="team")) == {"in/a/1.md": "update"}
    assert "need `source`" in fleet.module(name="team", only=["b"], code=2)["msg"]
    assert fleet.module("--check", name="team", state="absent")["changed"]
    assert fleet.module(name="team", state="absent")["changed"]
    assert not fleet.module(name="team", state="absent")["changed"]
    assert story.tree() == before


def test_the_module_validates_holds_back_and_purges_a_services_config(tmp_path):
    fleet = Fleet(tmp_path, 1)
    story = fleet.stories[CANARY]
    source = story.release({"a.conf": "port 1\n", "b.conf": "b 1\n"})
    where = {"state_dir": str(story.user / "state")}
    task = where | {"source": str(source), "validate": "grep -q port {staged}/a.conf"}
    assert fleet.module(**task, atomic=True)["changed"]
    assert list(story.tree(everything=True)) == ["a.conf", "b.conf"]

    story.write({"b.conf": "b mine\n"})
    before = story.tree()
    write_files(source, {"a.conf": "broken\n"})
    assert fleet.module(**task, code=2)["kind"] == "validate"
    write_files(source, {"a.conf": "port 2\n", "b.conf": "b 2\n"})
    assert fleet.module(**task, atomic=True, code=2)["kind"] == "atomic"
    assert story.tree() == before
    assert "--state-dir" in fleet.module(**task)["open"][0]["next"]

    purge = where | {"state": "absent", "purge": True}
    assert not fleet.module(**purge, name="another")["changed"]
    assert fleet.module("--check", **purge)["changed"]
    assert fleet.module(**purge)["changed"]
    assert not fleet.module(**purge)["changed"]
    assert list(story.tree()) == ["b.conf"] and not (story.user / "state").exists()


def test_a_login_in_the_source_is_not_logged(tmp_path):
    fleet = Fleet(tmp_path, 1)
    fleet.env["ANSIBLE_INJECT_INVOCATION"] = "1"
    # The address is refused for its query, so nothing is called.
    result = fleet.module("-vvv", code=2, source="https://made-up-token@git.invalid/kit?x")
    assert result["invocation"]["module_args"]["source"].endswith("@git.invalid/kit?x")
    assert "made-up-token" not in str(result)
