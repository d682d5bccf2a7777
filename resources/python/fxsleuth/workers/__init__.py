"""Programs that fxsleuth keeps warm in child processes. Each module has a table named HANDLERS."""
