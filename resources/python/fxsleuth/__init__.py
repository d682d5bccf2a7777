"""The parts of fxsleuth that talk to Python-only tools."""
