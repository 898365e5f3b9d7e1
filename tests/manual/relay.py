"""The `nuntius` on the examples' PATH. It has the test's process, which is loaded, do the work."""

import json
import os
import socket
import sys

asked = {"arguments": sys.argv[1:], "environment": dict(os.environ), "typed": sys.stdin.read()}
with socket.socket(socket.AF_UNIX) as connection:
    connection.connect(os.environ["MANUAL_RELAY"])
    connection.sendall(json.dumps(asked).encode() + b"\n")
    status, output, errors = json.loads(connection.makefile().read())
sys.stdout.write(output)
sys.stderr.write(errors)
sys.exit(status)
