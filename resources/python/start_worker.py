"""Serves a module of fxsleuth.workers, in an environment where fxsleuth need not be installed.

usage: python start_worker.py MODULE
"""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    # ONNX Runtime would keep a device's identity and a queue of events in the user's home, and upload them.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    # In isolated mode, Python does not put a script's folder on the path.
    sys.path.insert(0, str(Path(__file__).parent))
    from fxsleuth.workers.protocol import serve

    serve(f"fxsleuth.workers.{sys.argv[1]}")
