import re
import subprocess
import sys

import pytest
from conftest import EXAMPLES


@pytest.mark.parametrize(
    "page", ["README.md", "docs/python.md", "crates/repairkit-python/README.md"]
)
def test_the_examples_of_a_page_run_as_written(page, monkeypatch):
    monkeypatch.chdir(EXAMPLES.parent)
    blocks = re.findall(r"(?ms)^```python\n(.*?)^```", (EXAMPLES.parent / page).read_text())
    assert blocks
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], check=True)
