"""Each worker shows that it is alive, and looks for dead ones, which DBOS itself does not notice."""

import socket
import time
from collections import deque

from cladesite.logs import log
from cladesite.registry import workers
from cladesite.registry.database import Database
from cladesite.registry.files import new_id

MISSED_BEATS = 5


class Heartbeat:
    """Another worker is dead once it misses several of this one's beats. A database outage misses none."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.worker_id = f"{new_id()[:12]}@{socket.gethostname()}"
        self._seen: deque[dict[str, int]] = deque(maxlen=MISSED_BEATS)

    def beat(self) -> None:
        with self._database.writing() as connection:
            workers.beat(connection, self.worker_id)
            beats = workers.beats(connection)
            earlier = self._seen[0] if len(self._seen) == MISSED_BEATS else {}
            dead = [worker_id for worker_id, count in beats.items() if earlier.get(worker_id) == count]
            for worker_id in dead:
                workers.remove(connection, worker_id)
        self._seen.append(beats)
        for worker_id in dead:
            log.warning("worker is dead", worker_id=worker_id)

    def leave(self) -> None:
        with self._database.writing() as connection:
            workers.remove(connection, self.worker_id)


def beats_here(database: Database, seconds: float) -> bool:
    """Whether a worker on this host records a heartbeat within the time."""

    def local_beats() -> set[tuple[str, int]]:
        with database.reading() as connection:
            beats = workers.beats(connection)
        return {beat for beat in beats.items() if beat[0].endswith(f"@{socket.gethostname()}")}

    first, deadline = local_beats(), time.monotonic() + seconds
    while time.monotonic() < deadline:
        time.sleep(0.1)
        if local_beats() - first:
            return True
    return False
