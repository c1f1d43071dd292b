"""A company's layer, and a team's under it."""

import shutil

import pytest

from mosaic_install import Mosaic

from story import PROJECT, manifest, write_files

COMPANY = "# Zenith\n\n- test-coverage: 85\n- merge-strategy: rebase\n- [zenith.data] Keep it in.\n"
GUIDE = "# Incidents\n\nRead when: production is down.\n\nPage someone.\n"


def layer(name, policy, version="1", owner="framework", folder=None, authority="organisation"):
    folder = folder or name
    rules = [{"path": f"{folder}/", "source": "files/", "owner": owner}]
    if owner == "framework":
        rules[0]["overrides"] = f"policy/my-{name}/"
    contract = (
        f'[contract]\nparts = [{{ path = "{folder}/*.md", authority = "{authority}" }}]\n'
        f'guides = "{folder}/guides/"\n'
    )
    return {
        "mosaic.toml": manifest(*rules, name=name, version=version) + contract,
        f"files/{name}.md": policy,
        f"files/guides/{name}-incidents.md": GUIDE,
    }


def add(story, name, policy, **how):
    return story.json("add", story.release(layer(name, policy, **how)))


def contract(story, *options):
    return story.run("compose-contract", "claude", *options).stdout


def titles(text):
    return [line.removeprefix("===== ") for line in text.splitlines() if line.startswith("===== ")]


def weighed(story):
    """Each value that is not the default, with its source, and why each void entry is."""
    found = Mosaic(story.home).compose_contract(explain=True)
    values = {each.name: (each.value, each.source) for each in found.settings if each.chosen}
    return values, {place: why for place, _, why in found.void}


@pytest.mark.parametrize("option", ["--only", "--skip"])
def test_no_part_of_a_layer_can_be_left_out(story, option):
    source = story.release(layer("zenith", COMPANY))
    story.run("add", source)
    assert "taken whole" in story.refused("add", source, option, "zenith/guides")


def test_each_rank_can_tighten_and_cannot_relax_or_choose_again(story):
    add(story, "zenith", COMPANY + "- fix-attempts: 9\n")
    team = "- test-coverage: 90\n- merge-strategy: merge\n- commit-style: conventional\n"
    add(story, "atlas", team)
    mine = [
        "test-coverage: 87",
        "commit-style: imperative",
        "merge-strategy: rebase",
        "zenith.data: waived",
        "review-approvals: 2",
        "merge-strategy: squash for billing",
    ]
    story.write({"policy/mine.md": "".join(f"- {line}\n" for line in mine)})
    values, void = weighed(story)
    assert values == {
        "test-coverage": ("90", "atlas/atlas.md:1"),
        "merge-strategy": ("rebase", "zenith/zenith.md:4"),
        "commit-style": ("conventional", "atlas/atlas.md:3"),
        "review-approvals": ("2", "policy/mine.md:5"),
    }
    chosen = "zenith (zenith/zenith.md:4) has chosen rebase for merge-strategy"
    assert void == {
        "zenith/zenith.md:6": "it relaxes fix-attempts, whose ceiling is 3",
        "atlas/atlas.md:2": chosen,
        "policy/mine.md:1": (
            "it relaxes test-coverage, whose floor is 90, set by atlas (atlas/atlas.md:1)"
        ),
        "policy/mine.md:2": "atlas (atlas/atlas.md:3) has chosen conventional for commit-style",
        "policy/mine.md:4": "it waives [zenith.data], and no lower layer can",
        "policy/mine.md:6": chosen,
    }
    text = contract(story)
    assert titles(text)[1:4] == [
        "`constitution/STANDARDS.md` (authority: standards)",
        "`zenith/zenith.md` (authority: organisation)",
        "`atlas/atlas.md` (authority: organisation)",
    ]
    assert "standards, organisation (`zenith`, then `atlas`), operator policy" in text
    assert "`zenith/guides/zenith-incidents.md` (organisation)" in text
    assert "Page someone." not in text
    guide = "`atlas/guides/atlas-incidents.md` (authority: organisation)"
    assert guide in titles(contract(story, "--mode", "max"))
    findings = story.json("doctor", code=3)["findings"]
    assert {each["kind"] for each in findings} == {"void"} and len(findings) == len(void)
    assert "Tell the authors of zenith." in findings[0]["message"]


def test_a_standing_rule_cannot_choose_again(story):
    add(story, "zenith", COMPANY)
    rule = (
        "## Rules\n### Rule 1: Merge\n- Decision: merge-strategy: squash\n- Governs: [zenith.data]"
    )
    story.write({"policy/rules.md": rule, "policy/mine.md": "- merge-strategy: rebase\n"})
    text = contract(story)
    assert "VOID, do not apply, because zenith (zenith/zenith.md:4) has chosen rebase" in text
    assert "is not a clause" not in text


@pytest.mark.parametrize("owner", ["framework", "seeded"])
def test_an_edit_fails_the_check_and_never_speaks_for_the_company(story, owner):
    add(story, "zenith", COMPANY, owner=owner)
    story.run("status", "--check")
    story.replace("zenith/zenith.md", "85", "81")
    story.write({"zenith/stray.md": "- commit-style: conventional\n"})
    assert "zenith's policy, and is edited" in story.run("status", "--check", code=3).stdout
    story.run("status")
    values, void = weighed(story)
    assert values["test-coverage"][0] == "85" and list(void) == ["zenith/zenith.md:3"]
    assert "`zenith/stray.md` (authority: operator policy)" in titles(contract(story))

    story.write({"zenith/zenith.md": None})
    story.run("status", "--check", code=3)
    assert "mosaic restore zenith/zenith.md" in story.refused("compose-contract", "claude")
    story.run("restore", "zenith/zenith.md")
    story.run("status", "--check")
    story.write({"zenith/guides/zenith-incidents.md": None})
    story.run("status", "--check", code=3)
    assert "zenith-incidents.md" in story.run("doctor", code=3).stdout


def test_it_is_upgraded_on_its_own_and_linked_blocks_follow(story):
    story.run("link", "codex")
    linked = story.user / ".codex/AGENTS.md"
    alone = linked.read_text()
    story.write({"policy/mine.md": "- test-coverage: 88\n"})
    arrived = add(story, "zenith", COMPANY)["agents"]
    assert {rule["authority"] for rule in arrived["arrive"]} == {"organisation"}
    story.append("zenith/zenith.md", "- Never deploy on a Friday.\n")

    stricter = story.release(layer("zenith", COMPANY.replace("85", "95"), version="2"))
    report = story.json("upgrade", "zenith", "--source", stricter)
    assert {"name": "test-coverage", "before": "88", "after": "95"} in report["agents"]["settings"]
    states = {each["after"]["path"]: each["after"]["state"] for each in report["agents"]["change"]}
    assert states["policy/mine.md"] == "void"
    assert "test-coverage: 95" in linked.read_text() and "on a Friday" in linked.read_text()
    assert "not loaded" not in linked.read_text()
    story.run("status", "--check")

    assert story.json("remove", "zenith")["agents"]["leave"]
    shutil.rmtree(story.home / "policy/my-zenith")
    story.write({"policy/mine.md": None})
    story.run("upgrade")
    assert linked.read_text() == alone


def test_an_upgrade_of_the_law_blames_no_release_for_what_the_company_voids(story, next_release):
    add(story, "zenith", COMPANY)
    story.write({"policy/mine.md": "- test-coverage: 82\n- zenith.data: waived\n"})
    release = next_release({"constitution/STANDARDS.md": ("## Code\n", "## The code\n")})
    assert story.json("upgrade", "mosaic", "--source", release)["notes"] == []


def test_a_layer_in_the_policy_folder_is_given_once(story):
    add(story, "zenith", COMPANY, folder="policy")
    story.write({"policy/mine.md": "- Mine.\n"})
    text = contract(story, "--mode", "max")
    assert [title for title in titles(text) if title.startswith("`policy/")] == [
        "`policy/zenith.md` (authority: organisation)",
        "`policy/mine.md` (authority: operator policy)",
        "`policy/guides/zenith-incidents.md` (authority: organisation)",
    ]
    assert "not loaded" not in text


def test_a_second_framework_cannot_claim_to_be_the_law(story):
    add(story, "zenith", COMPANY + "- gate.review: waived\n", authority="constitution")
    assert "`zenith/zenith.md` (authority: organisation)" in titles(contract(story))
    assert list(weighed(story)[1]) == ["zenith/zenith.md:6"]


def test_it_works_alone_and_before_the_framework_under_it(story):
    shutil.rmtree(story.home)
    add(story, "zenith", COMPANY)
    story.run("link", "codex")
    linked = story.user / ".codex/AGENTS.md"
    assert "Keep it in." in linked.read_text() and "zenith-incidents" in linked.read_text()
    story.run("doctor")

    arrived = story.json("add", PROJECT / "framework")["agents"]["arrive"]
    assert arrived and "organisation" not in {rule["authority"] for rule in arrived}
    assert linked.read_text().index("[gate.review]") < linked.read_text().index("Keep it in.")
    assert weighed(story)[0]["test-coverage"] == ("85", "zenith/zenith.md:3")


def test_framework_new_starts_one(story):
    folder = story.root / "Zenith Ltd"
    write_files(folder, {"README.md": "About.\n", "guides/incidents.md": GUIDE})
    assert "holds no policy" in story.refused("framework", "new", folder, "--organisation")
    deep = "- Ask first, as [gate.irreversible] says.\n"
    write_files(folder, {"rules.md": COMPANY, "security/cloud/keys.md": deep})
    story.run("framework", "new", folder, "--organisation")
    story.run("framework", "lint", folder)
    story.run("add", folder)
    assert titles(contract(story))[2:4] == [
        "`organisation/zenith-ltd/rules.md` (authority: organisation)",
        "`organisation/zenith-ltd/security/cloud/keys.md` (authority: organisation)",
    ]
    assert story.json("doctor")["findings"] == []
    story.append("organisation/zenith-ltd/rules.md", "- Mine.\n")
    story.run("upgrade")
    assert "`policy/zenith-ltd/rules.md` (authority: operator policy)" in titles(contract(story))
    write_files(folder, {"rules.md": COMPANY + "- See [zenith.gone].\n"})
    assert "[zenith.gone]" in story.run("framework", "lint", folder, code=None).stdout


def test_the_report_marks_only_the_void_entry(story):
    add(story, "zenith", COMPANY)
    team = story.release(layer("atlas", "- test-coverage: 82\n"))
    assert "void      test-coverage: 82" in story.run("add", team).stdout
    story.replace("zenith/zenith.md", "85", "60")
    # The company's line held all along, and the user's was void before it was lifted too.
    assert "agents" not in story.json("upgrade", "zenith", code=3)


def test_a_companys_line_that_sets_nothing_is_listed(story):
    add(story, "zenith", "# Zenith\n\n- [zenith.data] Keep it in.\n- Test coverage stays high.\n")
    [finding] = story.json("doctor")["findings"]
    assert finding["path"] == "zenith/zenith.md"
    assert ": line 4 (test-coverage)." in finding["message"]


def test_a_company_waits_until_a_legacy_home_is_migrated(story):
    """It would give agents a contract with none of the home's rules."""
    shutil.rmtree(story.home)
    story.start_from("legacy/v2")
    company = story.release(layer("zenith", COMPANY))
    assert "upgrade --dry-run" in story.refused("add", company)
    story.run("upgrade")
    story.run("add", company)
