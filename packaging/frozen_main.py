"""Where the self-contained build starts. It undoes what sets a frozen program apart."""

import os
import sys

from webmcp_lint.model.patterns import MATCH_ARGUMENTS

# git and the browser must load the system's libraries, and not those of this build.
if "LD_LIBRARY_PATH_ORIG" in os.environ:
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")
else:
    os.environ.pop("LD_LIBRARY_PATH", None)
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"

if sys.argv[1:2] == ["probe"]:
    import truststore

    # The OpenSSL of this build looks for certificates where the machine that built it had them.
    truststore.inject_into_ssl()

if sys.argv[1:] == MATCH_ARGUMENTS:
    # This program stands in for the interpreter.
    exec(MATCH_ARGUMENTS[-1])
else:
    from webmcp_lint.cli.main import main

    main()
