"""What the docs of release 0.1.0 show is still there."""

import subprocess
import sys
from pathlib import Path

NAMES = Path(__file__).with_name("released_names.txt")
SCRIPT = """
import operator, sys
import potential_info as pi

for line in sys.stdin:
    name, _, members = line.partition(":")
    if line.startswith("from "):
        exec(line)
    elif not line.startswith("#"):
        for member in members.split():
            operator.attrgetter(f"{name}.{member}")(sys.modules["__main__"])
"""


def test_every_released_name_resolves():
    """In a new process, where no other test's import can have made a module an attribute of the package."""
    subprocess.run([sys.executable, "-c", SCRIPT], input=NAMES.read_bytes(), check=True)
