"""Configures lit. `my-pcc` and FileCheck must be on the PATH."""

import tempfile
from pathlib import Path

import lit.formats
from lit.TestingConfig import TestingConfig

# lit defines this before it runs this file.
config: TestingConfig = globals()["config"]

config.name = "my-pcc"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".test"]
config.test_source_root = str(Path(__file__).resolve().parent)
config.test_exec_root = str(Path(tempfile.gettempdir()) / "my-pcc-lit")
