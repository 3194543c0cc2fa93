"""Whether a script finds files above its own folder, and so would break in another one."""

import re

# A variable such as SCRIPT_DIR usually holds the script's folder. The project's does not move.
_OWN_LOCATION = r"__file__|import\.meta|dirname|BASH_SOURCE|\$\{?0|(?<!CLAUDE_PROJECT)_DIR\b"
# Two dots on their own: not an ellipsis, `./...` or a range such as `main..HEAD`.
_STEP_UP = r"(?<![\w.])\.\.(?![\w.])|parents\[|parent\.parent"
# As in `dirname(dirname(…))` or `dirname "$(dirname …)"`, but not `__dirname = dirname(…)`.
_NESTED_DIRNAME = r"""dirname(?:\(|[ "-]+(?:\$\(|`)).{0,30}dirname"""
_LOOKS_UPWARD = rf"(?:{_OWN_LOCATION}).{{0,80}}(?:{_STEP_UP})|{_NESTED_DIRNAME}"


def looks_upward(code: str) -> bool:
    """A guess from the text, which also sees what the readers of dependencies cannot follow."""
    return re.search(_LOOKS_UPWARD, code) is not None
