"""Let bash fork and start programs under wine. The argument is the path of msys-2.0.dll."""

import sys
from pathlib import Path

# Machine code, as it is and as it should be.
_PATCHES = {
    # The library reserves the stack of a forked process with PAGE_NOACCESS. Windows ignores the protection of reserved
    # memory, but wine keeps it as the stack grows, and bash fails with "Bad address". This passes PAGE_READWRITE.
    "41b901000000 41b800200000": "41b904000000 41b800200000",
    # To deliver a signal, it asks the processor how much stack its registers need, and assumes a multiple of 64 bytes.
    # Where that is not so, bash dies when a child ends. This takes 11,008 bytes, which is enough for any processor.
    "b80d000000 31c9 0fa2 4889d9": "bb002b0000 9090 9090 4889d9",
}

library = Path(sys.argv[1])
data = library.read_bytes()
for old, new in _PATCHES.items():
    data = data.replace(bytes.fromhex(old), bytes.fromhex(new))
# The file is a hard link into the package cache, which has to stay as it is.
library.unlink()
library.write_bytes(data)
