"""Installs a program that Debian lacks from conda-forge, into .venv/conda/NAME.

.venv/bin/python .ci/conda.py NAME SPEC...
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(name: str, *specs: str) -> None:
    machine = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], specs, virtual_packages=machine)
    await rattler.install(packages, Path(sys.prefix, "conda", name), show_progress=False)


asyncio.run(install(*sys.argv[1:]))
os._exit(0)  # rattler's threads now and then crash an interpreter that shuts down right away.
