"""Configures lit. Run `lit lit-tests`; `--param pcc=PATH` or the variable PCC picks the compiler to test."""

import os
import shlex
from pathlib import Path

import lit.formats
from lit.LitConfig import LitConfig
from lit.TestingConfig import TestingConfig

# lit defines these two before it runs this file.
config: TestingConfig = globals()["config"]
lit_config: LitConfig = globals()["lit_config"]

tests: Path = Path(__file__).resolve().parent
target: Path = Path(os.environ.get("CARGO_TARGET_DIR", tests.parent / "target")).resolve()
pcc: Path = Path(lit_config.params.get("pcc") or os.environ.get("PCC") or target / "debug/pcc").resolve()
llvm: Path = Path(os.environ.get("MLIR_SYS_220_PREFIX", "/usr/lib/llvm-22"))

if not pcc.is_file():
    lit_config.fatal(f"{pcc} does not exist; run `cargo build` first")

config.name = "pcc"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".c", ".f", ".f90", ".F90"]
config.excludes = ["Inputs"]
config.test_source_root = str(tests)
config.test_exec_root = str(target / "lit")

# A test can write `pcc` or `%pcc`, and use LLVM's FileCheck, not, count and split-file.
config.substitutions.append(("%pcc", shlex.quote(str(pcc))))
# `pcc FILE %report` prints the text report in place of the IR.
config.substitutions.append(("%report", "--emit=mlir -o /dev/null --report=-"))
# `| %code` joins the lines of C directives, and drops the comments that hold a test's own checks.
JOIN: str = r"sed -e :join -e '/\\$/{N; s/\\\n *//; b join}' -e '/^ *\(\/\/\|! \)/d'"
config.substitutions.append(("%code", JOIN))
config.environment["PATH"] = os.pathsep.join([str(pcc.parent), str(llvm / "bin"), config.environment["PATH"]])
