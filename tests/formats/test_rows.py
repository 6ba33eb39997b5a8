import numpy as np

from cladesite.formats.rows import RowFormat


def test_rows_equal_pythons_own_formatting():
    rng = np.random.default_rng(0)
    count = 30_000
    names, templates = ["", "chr1", "é" * 40], ["\t{}\t+\t{} {}\n", "{}|a literal of several words|{}{}\n"]
    name, template = rng.integers(3, size=count), rng.integers(2, size=count)
    whole = rng.integers(10 ** rng.integers(1, 15, count))
    whole[:32] = [10**power + step for power in range(15) for step in (-1, 0)] + [0, -7]
    signed, small = rng.normal(0, 30, count), rng.random(count) ** 8
    small[:2] = 0.9999999, 1
    expected = "".join(
        names[n] + templates[t].format(w, f"{s:z.4f}", f"{p:.6f}")
        for n, t, w, s, p in zip(name, template, whole, signed, small, strict=True)
    )
    blocks = list(RowFormat(templates, [0, 4, 6]).render(names, name, template, whole, signed, small))
    assert len(blocks) > 1
    assert b"".join(blocks).decode().splitlines() == expected.splitlines()
