import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

import bateia


@pytest.fixture
def python():
    """Start a script in a new interpreter that imports the Bateia under test."""
    started = []

    def start(script, *arguments, **variables):
        environment = os.environ | {"PYTHONPATH": Path(bateia.__file__).parents[1]} | variables
        process = subprocess.Popen(
            [sys.executable, "-c", dedent(script), *arguments],
            env={name: str(value) for name, value in environment.items()},
            stdout=subprocess.PIPE,
            text=True,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def printed(python):
    """Run a script to its end, and give the words that it printed."""

    def run(script, *arguments, **variables):
        process = python(script, *arguments, **variables)
        output, _ = process.communicate(timeout=120)
        assert process.returncode == 0
        return output.split()

    return run
