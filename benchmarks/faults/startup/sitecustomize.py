"""Python runs this at the start of each process of the installation. It adds jobs that kill their process."""

import os
import signal

from labelaudit.jobs.kinds import KINDS, Kind


def die(progress: object, **params: object) -> None:
    os.kill(os.getpid(), signal.SIGKILL)


def die_while_storing(progress: object) -> object:
    from labelaudit.jobs.queue import Outcome

    return Outcome({"small": b"made", "large": bytes(2**21)}, lambda: die(progress))


KINDS["deadly-fold"] = Kind(f"{__name__}.die", KINDS["fold"].then)
KINDS["deadly-store"] = Kind(f"{__name__}.die_while_storing")
