"""Flags of the commands whose runs can be long."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

Cluster = Annotated[
    str | None,
    Parameter(help="Play on the workers of the Dask scheduler at this address, such as tcp://HOST:8786."),
]
Resume = Annotated[
    bool, Parameter(help="Continue the same command's run that was killed or interrupted.", show_default=False)
]
Journal = Annotated[
    Path | None, Parameter(help="The file that finished batches are saved in. By default, one in the cache folder.")
]
