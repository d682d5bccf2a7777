"""Runs one script as `python SCRIPT` would, having imported some modules while it waited for it.

usage: python replay.py [MODULE...]

Descriptor 3 brings the script's path, then more folders to import from, with NULs between them.
Nothing of fxsleuth is imported, so a script that works here works without it.
"""

import contextlib
import gc
import importlib
import os
import sys
import traceback
import types

REQUEST_DESCRIPTOR = 3
START_MARK = "<the script starts>"


def run(path: str) -> int:
    """Returns the exit code."""
    main = types.ModuleType("__main__")
    main.__file__ = path
    sys.modules["__main__"], sys.argv = main, [path]
    try:
        with open(path, "rb") as file:
            exec(compile(file.read(), path, "exec"), vars(main))
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            return (request.code or 0) % 256
        print(request.code, file=sys.stderr)
        return 1
    except BaseException as error:
        traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
        return 1
    return 0


if __name__ == "__main__":
    own_module = sys.modules[__name__]  # Keeps these globals alive once the script has taken the name.
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(os.path.realpath(__file__))]
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # As in the workers.
    gc.disable()  # Imports make many objects and little garbage.
    for name in sys.argv[1:]:
        # The script's own import reports what is missing.
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    gc.freeze()
    gc.enable()
    with open(REQUEST_DESCRIPTOR, "rb") as channel:
        script, *folders = os.fsdecode(channel.read()).split("\0")
    sys.path[:0] = [os.path.dirname(script), *folders]
    print(START_MARK, flush=True)
    code = run(script)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)  # Taking torch apart would take longer than a small conversion.
