"""Whether Claude Code allows a call, denies it or asks; and which rules decide nothing."""
