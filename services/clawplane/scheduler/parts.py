"""What the handlers work with."""

from typing import NamedTuple

from clawplane.scheduler.desk import Desk
from clawplane.scheduler.fleet import FleetWatch
from clawplane.scheduler.reading import Reader
from clawplane.scheduler.replica import Replica


class Parts(NamedTuple):
    replica: Replica
    desk: Desk
    fleet: FleetWatch
    reader: Reader
