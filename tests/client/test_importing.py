import subprocess
import sys


def test_importing_the_client_loads_nothing_of_the_server():
    script = "import sys; from nuntius.client import *; print(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    loaded = ran.stdout.split()
    assert {name.split(".")[1] for name in loaded if name.startswith("nuntius.")} == {"client"}
    assert not {"flask", "sqlalchemy", "werkzeug", "redis", "pytest"} & set(loaded)
    assert "nuntius.client.checks" not in loaded  # building their models would slow every import
