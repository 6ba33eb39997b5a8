"""Which workers are alive. Heartbeats are counted, not timed, so the machines' clocks need not agree."""

from sqlalchemy import Connection, delete, insert, select, update

from cladesite.registry.tables import workers


def beat(connection: Connection, worker_id: str) -> None:
    counted = update(workers).where(workers.c.id == worker_id).values(beats=workers.c.beats + 1)
    if not connection.execute(counted).rowcount:
        connection.execute(insert(workers).values(id=worker_id, beats=0))


def beats(connection: Connection) -> dict[str, int]:
    return dict(connection.execute(select(workers.c.id, workers.c.beats)).all())


def remove(connection: Connection, worker_id: str) -> None:
    connection.execute(delete(workers).where(workers.c.id == worker_id))
