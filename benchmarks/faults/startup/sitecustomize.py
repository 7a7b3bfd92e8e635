"""Python runs this at the start of each process of the installation. It adds a job that kills its process."""

import os
import signal

from labelaudit.jobs.kinds import KINDS, Kind


def die(progress: object, **params: object) -> None:
    os.kill(os.getpid(), signal.SIGKILL)


KINDS["deadly-fold"] = Kind(f"{__name__}.die", KINDS["fold"].then)
