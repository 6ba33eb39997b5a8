"""Leave the count of a job's crashes to DBOS"""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    # Not in batch mode: that rebuilds the table on SQLite, and dropping the old one deletes the jobs' holds.
    op.drop_column("jobs", "failures")
