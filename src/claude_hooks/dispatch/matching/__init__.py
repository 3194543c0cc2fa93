"""Which handlers fire for a call: matchers, `if`, and what switches hooks off."""
