"""One module for each converter. docs/converters.md says what a module provides."""
