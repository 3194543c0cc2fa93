"""JSON with positions, and edits that change only the text that they must."""
