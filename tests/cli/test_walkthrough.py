"""docs/walkthrough.md, run as it is written but for the port."""

import re
import shlex
from pathlib import Path

from paths import ROOT
from served import serving

PAGE = (ROOT / "docs" / "walkthrough.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)


def test_a_csv_becomes_a_taught_model_behind_the_sdk(cli, capsys):
    Path("examples").symlink_to(ROOT / "examples")
    teach, ask, serve = (shlex.split(block.removeprefix("decidedly ")) for block in blocks("sh"))
    [program] = blocks("python")
    assert cli(*teach).status == 0
    assert "faults" in cli(*ask).out.splitlines()[0]

    *flags, port_flag, port = serve[1:]
    address = f"http://127.0.0.1:{port}"
    assert (serve[0], port_flag) == ("serve", "--port")
    assert f'base_url="{address}"' in program
    with serving(*flags) as server:
        exec(program.replace(address, str(server.base_url)), {})
    assert capsys.readouterr().out == program.rpartition("# ")[2] == "delivery\n"
