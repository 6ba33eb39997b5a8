"""The extrinsic configuration that tells AUGUSTUS how far to trust each hint."""

_BOUNDARIES = (0.1, 0.25, 0.5, 0.75, 0.9, 0.98)
_BONUSES = (10, 30, 100, 300, 1e3, 1e4, 1e5)
"""For each class of probability. AUGUSTUS discards a hint whose bonus is 1."""
_UNHINTED = 0.1
"""What a splice site with no hint is multiplied by."""
_OTHER_FEATURES = (
    "start stop tss tts exonpart exon intronpart intron CDSpart CDS UTRpart UTR irpart nonexonpart genicpart"
)
_REPEAT_BONUS = 1.15
"""AUGUSTUS's own default for soft-masked repeats."""


def hints_config() -> str:
    classes = " ".join(f"{number:g}" for number in (len(_BONUSES), *_BOUNDARIES, *_BONUSES))
    rows = [f"{site:>11} 1 {_UNHINTED} M 1 1e+100 RM 1 1 P {classes}" for site in ("dss", "ass")]
    for feature in _OTHER_FEATURES.split():
        repeats = _REPEAT_BONUS if feature == "nonexonpart" else 1
        rows.append(f"{feature:>11} 1 1 M 1 1e+100 RM 1 {repeats} P 1 1")
    head = "# For splice-site hints from cladesite: augustus --extrinsicCfgFile=THIS_FILE --hintsfile=HINTS"
    return "\n".join([head, "[SOURCES]", "M RM P", "", "[GENERAL]", *rows, ""])
