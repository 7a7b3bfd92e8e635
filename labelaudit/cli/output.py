"""How commands write their result."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from pipelines.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def tell(remark: str) -> None:
    print(remark, file=sys.stderr, flush=True)


def check_destination(out: Path, inputs: list[Path]) -> None:
    """Before the work, so that a slip in --out costs neither the wait nor the table."""
    if not out.parent.is_dir():
        raise InputError(f"Cannot write {out}: there is no folder {out.parent}.")
    if out.is_file() and any(path.is_file() and out.samefile(path) for path in inputs):
        raise InputError(f"--out would overwrite the input {out}. Choose another name.")


def write_csv(frame: "pd.DataFrame", path: str | os.PathLike[str]) -> None:
    """The file appears whole or not at all."""
    from pipelines.tables.csv_writer import frame_lines

    path = Path(path)
    try:
        if path.exists() and not path.is_file():  # a pipe or /dev/stdout cannot be replaced
            with path.open("wb") as stream:
                stream.writelines(frame_lines(frame))
            return
        target = path.resolve()
        unfinished = target.with_name(f".{target.name}.{os.getpid()}.part")
        try:
            with unfinished.open("wb") as file:
                file.writelines(frame_lines(frame))
            unfinished.replace(target)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
