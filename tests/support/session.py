"""A session without the client: it changes the files, keeps a transcript as the client does, and calls the hooks."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from support.installed import commands, fire


class Session:
    def __init__(self, world, name="one"):
        self.world, self.name = world, name
        self.transcript = world.write(f"~/.local/transcripts/{name}.jsonl", "")
        self.calls = 0

    def write(self, name, content):
        """Returns the answer of the PostToolUse handlers."""
        path = self.world.path(name)
        original = self.world.read(name) if path.exists() else None
        result = {"type": "create" if original is None else "update", "originalFile": original}
        return self._file_call("Write", {"file_path": str(path), "content": content}, result, content)

    def edit(self, name, old, new):
        original = self.world.read(name)
        assert original.count(old) == 1
        tool_input = {"file_path": str(self.world.path(name)), "old_string": old, "new_string": new}
        result = {"originalFile": original.replace("\r\n", "\n")}
        return self._file_call("Edit", tool_input, result, original.replace(old, new))

    def shell(self, command, meanwhile=lambda: None):
        """`meanwhile` is what the user does while the command runs."""
        # Files that were written just before must not seem to be the command's.
        time.sleep(0.03)
        self._ask("Bash", {"command": command})
        done = self.world.call("bash", "-c", command)
        assert done.returncode == 0, done.stderr
        meanwhile()
        self._answer({})
        time.sleep(0.03)

    def stop(self, **fields):
        return self.fire("Stop", **fields)

    def fire(self, event, **fields):
        """The answers of all handlers in one; they start together."""
        fields = {"session_id": self.name, "transcript_path": str(self.transcript), **fields}
        with ThreadPoolExecutor() as pool:
            runs = [
                pool.submit(fire, self.world, event, command=each, **fields) for each in commands(self.world, event)
            ]
        return {key: value for run in runs for key, value in run.result().items()}

    def _file_call(self, tool, tool_input, result, content):
        self._ask(tool, tool_input)
        self.world.write(tool_input["file_path"], content)
        self._answer(result)
        return self.fire(
            "PostToolUse", tool_name=tool, tool_input=tool_input, tool_response=result, tool_use_id=f"call_{self.calls}"
        )

    def _ask(self, tool, tool_input):
        self.calls += 1
        self._record("assistant", {"type": "tool_use", "id": f"call_{self.calls}", "name": tool, "input": tool_input})

    def _answer(self, result):
        self._record("user", {"type": "tool_result", "tool_use_id": f"call_{self.calls}"}, toolUseResult=result)

    def _record(self, kind, block, **fields):
        stamp = datetime.now(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")
        record = {"type": kind, "message": {"content": [block]}, "timestamp": stamp, "cwd": str(self.world.project)}
        with self.transcript.open("a") as file:
            file.write(json.dumps(record | fields) + "\n")
