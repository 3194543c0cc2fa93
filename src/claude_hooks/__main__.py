"""The entry point, which keeps the interpreter's own work off the clock."""

import gc
import os


def main() -> None:
    # A run is short and most of what it allocates is imported code, so collecting and tearing down
    # gain nothing.
    gc.disable()
    from claude_hooks.cli.app import run

    os._exit(run())


if __name__ == "__main__":
    main()
