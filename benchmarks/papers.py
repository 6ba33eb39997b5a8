"""Our figures beside both papers': `python -m benchmarks.papers [SECTION]...`."""

import sys

from benchmarks import multitask_paper, solver_speed, stacking_paper

SECTIONS = {
    # First, because a child's peak memory is never reported as less than its parent's.
    "million": solver_speed.million,
    "solver": solver_speed.against_peers,
    "osqp": solver_speed.osqp_job,
    "toy": multitask_paper.toy,
    "genomes": multitask_paper.genomes,
    "windows": multitask_paper.windows,
    "stacking": stacking_paper.main,
}

if __name__ == "__main__":
    if unknown := [name for name in sys.argv[1:] if name not in SECTIONS]:
        sys.exit(f"No section {', '.join(unknown)}. The sections are {', '.join(SECTIONS)}.")
    for name in sys.argv[1:] or SECTIONS:
        SECTIONS[name]()
