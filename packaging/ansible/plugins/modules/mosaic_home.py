#!/usr/bin/python
# Copyright: The mosaic authors
# GNU General Public License v3.0 or later (see LICENSE)

import json
import os
import re
import shutil

from ansible.module_utils.basic import AnsibleModule

DOCUMENTATION = """
module: mosaic_home
short_description: Install, upgrade, remove or roll back the frameworks of a mosaic home
description:
  - Runs C(mosaic --json) on one home. Run it as the user who owns that home or, with
    O(state_dir), as root.
  - Open items, such as conflicts, are returned and do not fail the task.
author: The mosaic authors
requirements:
  - mosaic
attributes:
  check_mode:
    description: Runs mosaic with C(--dry-run).
    support: full
  diff_mode:
    description: Runs mosaic with C(--diff). The diffs can hold the user's own text.
    support: full
options:
  home:
    description: The home. By default, the one that mosaic finds for the remote user.
    type: path
  state_dir:
    description: A folder for all that mosaic keeps, so that the home has only live files.
    type: path
  state:
    description:
      - V(latest) upgrades the home, or installs one where its folder does not exist.
      - With both O(name) and O(source), it adds that framework if the home lacks it.
      - V(absent) takes out the framework O(name), if the home has it.
      - V(rolled_back) undoes everything back to O(snapshot). Doing so again changes nothing.
    type: str
    choices: [latest, absent, rolled_back]
    default: latest
  name:
    description: The one framework that the task is about. By default, all in the home.
    type: str
  into:
    description: A folder of the home for the files of O(source).
    type: str
  only:
    description: The files and folders of O(source) to take.
    type: list
    elements: str
    default: []
  skip:
    description: The files and folders of O(source) to leave out.
    type: list
    elements: str
    default: []
  snapshot:
    description: The snapshot to go back to, as RV(snapshot) or C(mosaic history) gave it.
    type: str
  source:
    description:
      - A folder on the managed machine, or a git URL.
      - By default the home's last source, else the bundled framework.
      - A login in a URL is kept out of Ansible's logs.
    type: str
  ref:
    description: A git tag, branch or commit to pin, or V(latest) to unpin.
    type: str
  subdir:
    description: The framework's folder inside the source.
    type: str
  signers:
    description:
      - A file of SSH keys on the managed machine, in the C(allowed_signers) format.
      - From then on the home takes only tags that they signed. V(none) ends that.
    type: path
  answers:
    description: Answers to the framework's questions.
    type: dict
    default: {}
  secret_answers:
    description: More answers, which Ansible keeps out of its logs. Use it for secret questions.
    type: dict
    default: {}
  force:
    description: Allow a downgrade, or a folder in which nothing is recognised.
    type: bool
    default: false
  validate:
    description:
      - A command that must accept the result before it goes live, in check mode too.
      - C({staged}) in it is a scratch folder that looks as the home will. No shell runs it.
    type: str
  atomic:
    description: Fail, and change nothing, if the run would leave a new open item.
    type: bool
    default: false
  purge:
    description:
      - With O(state=absent), also delete the history, snapshots and O(state_dir), for good.
      - Without O(name), every framework goes. With it, the purge waits for the last one.
    type: bool
    default: false
  executable:
    description: The mosaic command. A bare name is sought on the PATH, then in C(~/.local/bin).
    type: path
    default: mosaic
"""

EXAMPLES = """
- name: Upgrade Sam's home to a pinned release
  become: true
  become_user: sam
  mosaic.fleet.mosaic_home:
    source: /srv/acme-framework.git
    ref: v2.1.0
  register: upgrade

- name: Put the team's skills beside whatever is there
  mosaic.fleet.mosaic_home:
    home: ~/.claude
    name: team
    source: /srv/team.git
    only: [skills]

- name: Upgrade a service's config, wholly and only if the service accepts it
  become: true
  mosaic.fleet.mosaic_home:
    name: acme
    source: /usr/share/acme/config
    home: /etc/acme
    state_dir: /var/lib/acme-config
    validate: acme -t -c {staged}/acme.conf
    atomic: true

- name: Undo Sam's upgrade
  become: true
  become_user: sam
  mosaic.fleet.mosaic_home:
    state: rolled_back
    snapshot: "{{ upgrade.snapshot }}"
  when: upgrade.snapshot is not none
"""

RETURN = """
snapshot:
  description: Names this run for a rollback. Null in check mode, and if there is nothing to undo.
  returned: success
  type: str
  sample: .backup-v2
open:
  description: What needs the home's user, each with C(path), C(kind), C(reason) and C(next).
  returned: success
  type: list
  elements: dict
files:
  description: Each file's C(path), C(from), C(owner), C(action), C(reason) and C(framework).
  returned: success
  type: list
  elements: dict
frameworks:
  description: The frameworks that the run was about, with C(name), C(from) and C(to).
  returned: success
  type: list
  elements: dict
layers:
  description: The layers whose version changed, with C(name), C(from), C(to), C(migrations).
  returned: success
  type: list
  elements: dict
notes:
  description: Anything else that mosaic had to say.
  returned: success
  type: list
  elements: str
kind:
  description: The stable word for mosaic's error.
  returned: failure
  type: str
  sample: downgrade
"""

ARGUMENTS = {
    "home": {"type": "path"},
    "state_dir": {"type": "path"},
    "state": {"type": "str", "choices": ["latest", "absent", "rolled_back"], "default": "latest"},
    "name": {"type": "str"},
    "into": {"type": "str"},
    "only": {"type": "list", "elements": "str", "default": []},
    "skip": {"type": "list", "elements": "str", "default": []},
    "snapshot": {"type": "str"},
    "source": {"type": "str"},
    "ref": {"type": "str"},
    "subdir": {"type": "str"},
    "signers": {"type": "path"},
    "answers": {"type": "dict", "default": {}},
    "secret_answers": {"type": "dict", "default": {}, "no_log": True},
    "force": {"type": "bool", "default": False},
    "validate": {"type": "str"},
    "atomic": {"type": "bool", "default": False},
    "purge": {"type": "bool", "default": False},
    "executable": {"type": "path", "default": "mosaic"},
}


class Module(AnsibleModule):
    def _log_invocation(self):
        """Ansible logs the arguments as it reads them, so a URL's login is hidden before that."""
        if login := re.match(r"https?://(.+)@", self.params["source"] or ""):
            self.no_log_values.add(login[1])
        super()._log_invocation()


def run(module, command, arguments, answers=None):
    """One mosaic command's JSON object, which is a report or an error."""
    line = [find_mosaic(module), command, "--json", *options(module, "home", "state_dir")]
    if command != "list":
        line += ["--dry-run"] * module.check_mode + ["--diff"] * module._diff
    # Answers go through stdin, since every user of a machine can read a command line.
    line += ["--answers=-"] * bool(answers)
    data = json.dumps(answers) if answers else None
    code, out, err = module.run_command(line + arguments, data=data, expand_user_and_vars=False)
    try:
        return json.loads(out)
    except ValueError:
        module.fail_json(msg="mosaic printed no JSON.", rc=code, stdout=out, stderr=err)


def find_mosaic(module):
    name = module.params["executable"]
    found = shutil.which(name) or shutil.which(name, path=os.path.expanduser("~/.local/bin"))
    if not found:
        module.fail_json(msg=f"{name} was not found. Install mosaic, or set `executable`.")
    return found


def options(module, *names):
    given = {name.replace("_", "-"): module.params[name] for name in names}
    return [f"--{name}={value}" for name, value in given.items() if value is not None]


def bring_up_to_date(module):
    name, source = module.params["name"], module.params["source"]
    answers = {**module.params["answers"], **module.params["secret_answers"]}
    arguments = options(module, "ref", "subdir", "signers", "validate")
    arguments += (f"--{flag}" for flag in ("force", "atomic") if module.params[flag])
    parts = options(module, "into")
    parts += (f"--{key}={path}" for key in ("only", "skip") for path in module.params[key])
    if source and (name or parts):
        return run(
            module, "add", [*arguments, *parts, *options(module, "name"), "--", source], answers
        )
    if parts:
        module.fail_json(msg="`into`, `only` and `skip` need `source`.")
    if name:
        return run(module, "upgrade", [*arguments, "--", name], answers)
    report = run(module, "upgrade", arguments + options(module, "source"), answers)
    if report.get("error", {}).get("kind") != "no-home":
        return report
    if module.params["validate"] or module.params["atomic"]:  # which `init` does not take
        return run(module, "add", [*arguments, "--", *filter(None, [source])], answers)
    return run(module, "init", arguments + options(module, "source"), answers)


def take_out(module):
    name = module.params["name"]
    if module.params["purge"]:
        listed = run(module, "list", []).get("frameworks", []) if name else []
        if all(framework["name"] == name for framework in listed):
            return run(module, "uninstall", ["--purge"])
    elif not name:
        module.fail_json(msg="`state: absent` needs `name` or `purge`.")
    report = run(module, "remove", ["--", name])
    if report.get("error", {}).get("kind") in ("no-home", "unknown-framework"):
        nothing = {key: [] for key in ("frameworks", "files", "layers", "open", "notes")}
        return {"changed": False, "snapshot": None, **nothing}
    return report


def main():
    module = Module(ARGUMENTS, supports_check_mode=True)
    state, snapshot = module.params["state"], module.params["snapshot"]
    if snapshot and state != "rolled_back":
        module.fail_json(msg="`snapshot` goes with `state: rolled_back`.")
    if module.params["purge"] and state != "absent":
        module.fail_json(msg="`purge` goes with `state: absent`.")
    if state == "latest":
        report = bring_up_to_date(module)
    elif state == "absent":
        report = take_out(module)
    elif snapshot:
        report = run(module, "rollback", ["--", snapshot])
    else:
        # Without a name, each run of the play would undo one more upgrade.
        module.fail_json(msg="`state: rolled_back` needs `snapshot`.")
    if "error" in report:
        module.fail_json(msg=report["error"]["message"], kind=report["error"]["kind"])
    if patch := report.pop("diff", None):
        report["diff"] = {"prepared": printable(patch)}
    module.exit_json(**report)


def printable(patch):
    """Ansible prints a diff as it is, and this one holds the text of the home's user."""
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in patch)


if __name__ == "__main__":
    main()
