"""Time every command and template as a whole process, beside the peers.

    cd tests && python -m benchmarks [--schema FILE] [--runs N] [PART...]

The peers are installed into .tools/peers on first use. Everything that is timed runs with a scratch home, an empty
environment and no network, which needs Linux and the right to use `unshare`.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks import inputs
from support import real_client
from support.world import LOCAL_SETTINGS, REPOSITORY, World

PEERS = REPOSITORY / ".tools" / "peers"
NPM = PEERS / "node_modules"
TOOL = Path(sys.executable).with_name("claude-hooks")
SIZES = (20, 200, 2000)


class Job(NamedTuple):
    world: World
    command: list
    stdin: str = ""
    prepare: object = None


def install_peers():
    if not NPM.exists():
        subprocess.run(
            [
                "npm",
                "install",
                "--silent",
                "--ignore-scripts",
                "--no-package-lock",
                "--prefix",
                PEERS,
                "cc-safety-net@2.4.5",
            ],
            check=True,
        )
        subprocess.run([sys.executable, "-m", "venv", PEERS / "venv"], check=True)
        subprocess.run([PEERS / "venv/bin/pip", "install", "-q", "check-jsonschema", "agnix==0.59.3"], check=True)
    real_client.client_binary()


def once(job):
    """Milliseconds, and megabytes at the peak."""
    if job.prepare:
        job.prepare()
    with tempfile.TemporaryFile("w+") as stdin, tempfile.TemporaryFile("w+") as output:
        stdin.write(job.stdin)
        stdin.seek(0)
        env = job.world.env | {"CLAUDE_PROJECT_DIR": str(job.world.project)}
        started = time.perf_counter()
        process = subprocess.Popen(
            job.command, cwd=job.world.project, env=env, stdin=stdin, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    if process.returncode not in (0, 1) or "Traceback" in text or text.startswith("error: "):
        sys.exit(f"{job.command[:4]} failed:\n{text[:2000]}")
    return elapsed * 1000, usage.ru_maxrss / 1024


def measure(jobs, runs):
    """Medians of interleaved runs, after one to warm up."""
    rounds = [{name: once(job) for name, job in jobs.items()} for _ in range(runs + 1)][1:]
    return {name: [statistics.median(each[name][part] for each in rounds) for part in (0, 1)] for name in jobs}


def table(header, rows):
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    print("".join("| " + " | ".join(row) + " |\n" for row in rows), flush=True)


def against(peer, results):
    table(
        ["Work", "ms", f"Share of {peer}"],
        [[name, f"{ms:.0f}", f"{ms / results[peer][0]:.2f}"] for name, (ms, _) in results.items()],
    )


def command_jobs(root, handlers):
    world, broken = World(root / f"sound-{handlers}"), World(root / f"broken-{handlers}")
    inputs.project(world, handlers)
    inputs.project(broken, handlers, quote="")
    first = world.json("list")["handlers"][0]["id"]

    def job(line, *before, world=world):
        def prepare():
            world.git("checkout", "-q", ".")
            world.git("clean", "-qfdx")
            for earlier in before:
                world.ok(*earlier.split())

        return Job(world, [TOOL, *line.split()], prepare=prepare)

    lines = [
        "doctor",
        "lint",
        "list",
        "explain PreToolUse Bash",
        "config show",
        "config get model",
        "test SessionEnd",
        "templates",
        "rules",
        "--help",
    ]
    lines += [
        "add lint",
        "add guard-bash",
        "add --command true --event Stop",
        "new mine --event Stop",
        "config set model haiku",
        "init --yes",
    ]
    jobs = {f"`{line}`": job(line) for line in lines}
    jobs |= {f"`{line}`": job(line, "add lint") for line in ("remove lint", "move lint --to local", "update", "undo")}
    jobs["`doctor`, after `init --yes`"] = job("doctor", "init --yes")
    jobs |= {"`disable ID`": job(f"disable {first}"), "`enable ID`": job(f"enable {first}", f"disable {first}")}
    jobs["`doctor --fix`, a finding for each handler"] = job("doctor --fix", world=broken)
    jobs["`claude doctor`"] = job("")._replace(command=[real_client.client_binary(), "doctor"])
    return jobs | {"agnix": job("")._replace(command=[PEERS / "venv/bin/agnix", "."])}


def commands(root, options):
    usual, *larger = [measure(command_jobs(root, size), options.runs if size == SIZES[0] else 1) for size in SIZES]
    peer = usual["`claude doctor`"][0]
    rows = [
        [
            name,
            f"{ms:.0f}",
            f"{ms / peer:.2f}",
            *(f"{each[name][0]:.0f}" for each in larger),
            f"{larger[-1][name][1]:.0f}",
        ]
        for name, (ms, _) in usual.items()
    ]
    table(["Command", "20 handlers, ms", "Share of `claude doctor`", "200, ms", "2,000, ms", "2,000, MB"], rows)


def many_files(root, options):
    world = World(root / "files")
    paths = inputs.settings_files(world.project / "files", 1000)
    for number, path in enumerate(paths):
        world.write(f"tree/{number}/.claude/settings.json", path.read_text())
    jobs = {
        "`lint` on 1,000 files": Job(world, [TOOL, "lint", *paths]),
        "`lint` on them as 1,000 projects": Job(world, [TOOL, "lint", "tree"]),
    }
    jobs["agnix on those projects"] = Job(world, [PEERS / "venv/bin/agnix", "tree"])
    if options.schema:
        jobs["check-jsonschema"] = Job(
            world, [PEERS / "venv/bin/check-jsonschema", "--schemafile", options.schema, *paths]
        )
    against(list(jobs)[-1], measure(jobs, max(1, options.runs // 3)))


def permissions(root, options):
    def job(rules, *command):
        world = World(root / f"rules-{len(list(root.glob('rules-*')))}")
        world.write(LOCAL_SETTINGS, {"permissions": {"allow": inputs.saved_rules(rules)}})
        world.commit()
        return Job(world, list(command), prepare=lambda: world.git("checkout", "-q", "."))

    jobs = {"`why`, 1,000 rules": job(1000, TOOL, "why", "cd web && npm test -- --watch | tail -5")}
    jobs["`why --file`, 1,000 rules"] = job(1000, TOOL, "why", "--file", "/srv/data/a.txt")
    jobs |= {f"`config tidy`, {rules:,} rules": job(rules, TOOL, "config", "tidy") for rules in (1000, 10_000)}
    jobs["`doctor`, 1,000 rules"] = job(1000, TOOL, "doctor")
    jobs["`claude doctor`"] = job(1000, real_client.client_binary(), "doctor")
    against("`claude doctor`", measure(jobs, options.runs))


def hook_job(world, template, event, tool="", tool_input=None):
    (command,) = [
        each["handler"]["command"]
        for each in world.json("list")["handlers"]
        if (each["template"], each["event"]) == (template, event)
    ]
    payload = {
        "session_id": "s",
        "cwd": str(world.project),
        "hook_event_name": event,
        "transcript_path": str(world.write("~/t.jsonl", "{}\n")),
    }
    payload |= {"tool_name": tool, "tool_input": tool_input, "tool_use_id": "t"} if tool else {}
    return Job(world, ["/bin/sh", "-c", command], json.dumps(payload))


def guards(root, options):
    world = World(root / "guards")
    names = ("guard-bash", "protect-files", "scan-secrets", "safe-git-add")
    world.ok("add", *names)
    world.commit()
    calls = {"passes": "git status && npm test 2>&1 | tail -20", "denies": "cd src && git reset --hard origin/main"}
    jobs = {f"`{name}`": hook_job(world, name, "PreToolUse", "Bash", {"command": calls["passes"]}) for name in names}
    jobs["`guard-bash`, denying"] = hook_job(world, "guard-bash", "PreToolUse", "Bash", {"command": calls["denies"]})
    jobs["cc-safety-net"] = jobs["`guard-bash`"]._replace(
        command=["/bin/sh", "-c", f'"{NPM}/.bin/cc-safety-net" hook --coding-cli']
    )
    against("cc-safety-net", measure(jobs, options.runs * 3))
    line = "total = compute(items[index], key=value) + 1  # running sum\n"
    large = {
        "a 1 MB heredoc": ("Bash", {"command": f"cat > a.py <<'END'\n{line * 17_500}END"}),
        "1 MB of commands": (
            "Bash",
            {"command": "".join(f"cp src/a{n}.txt build/b{n}.txt && echo 'done {n}'\n" for n in range(19_000))},
        ),
        "a 10 MB write": ("Write", {"file_path": str(world.path("a.py")), "content": line * 175_000}),
    }
    results = measure(
        {(name, size): hook_job(world, name, "PreToolUse", *call) for name in names for size, call in large.items()}, 3
    )
    table(
        ["Guard", *(f"{size}, ms" for size in large)],
        [[f"`{name}`", *(f"{results[name, size][0]:.0f}" for size in large)] for name in names],
    )


def templates(root, options):
    """The linter, formatter and test runner are `true`; calls to git are included."""
    jobs = {}
    events = dict.fromkeys(("lint", "format", "audit-log", "scan-secrets"), "PostToolUse")
    events |= {"run-tests": "Stop", "context": "SessionStart", "notify": "Stop", "save-transcript": "PreCompact"}
    for name, event in events.items():
        world = World(root / name)
        world.ok("add", name, "--event", event, *["--set", "command=true"] * (name in ("lint", "format", "run-tests")))
        world.commit()
        write = {"file_path": str(world.write("a.py", "x = 1\n")), "content": "x = 1\n"}
        jobs[f"`{name}` on {event}"] = hook_job(world, name, event, *("Write", write) * (event == "PostToolUse"))
    jobs['`python3 -c "import json"`'] = Job(world, ["/bin/sh", "-c", 'python3 -c "import json"'])
    against(list(jobs)[-1], measure(jobs, options.runs * 3))


def main():
    parts = {part.__name__: part for part in (commands, many_files, permissions, guards, templates)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument(
        "--schema", type=os.path.abspath, help="SchemaStore's claude-code-settings.json, for check-jsonschema"
    )
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.isolated:
        install_peers()
        os.execv(
            shutil.which("unshare"),
            ["unshare", "--net", sys.executable, "-m", "benchmarks", *sys.argv[1:], "--isolated"],
        )
    with tempfile.TemporaryDirectory() as root:
        for name in options.parts or parts:
            parts[name](Path(root), options)


main()
