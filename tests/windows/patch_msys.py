"""Let a forked bash start programs under wine. The argument is the path of msys-2.0.dll.

The library reserves the stack of a forked process with PAGE_NOACCESS. Windows ignores the protection of reserved
memory, but wine keeps it as the stack grows, and bash fails with "Bad address".
"""

import sys
from pathlib import Path

# The machine code that passes these two arguments to VirtualAlloc.
_NO_ACCESS = bytes.fromhex("41b901000000")
_READ_WRITE = bytes.fromhex("41b904000000")
_RESERVE = bytes.fromhex("41b800200000")

library = Path(sys.argv[1])
data = library.read_bytes().replace(_NO_ACCESS + _RESERVE, _READ_WRITE + _RESERVE)
# The file is a hard link into the package cache, which has to stay as it is.
library.unlink()
library.write_bytes(data)
