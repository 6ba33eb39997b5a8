"""Predictions as users get them: JSON objects, or a tab-separated table."""

from collections.abc import Iterator
from itertools import compress, islice, repeat
from typing import Any

import orjson

from cladesite.formats.tables.cells import inert
from cladesite.formats.tsv import tsv_line
from cladesite.localization.model import LocalizationModel, Predictions
from cladesite.localization.prediction.peptides import Sorting
from cladesite.localization.prediction.reasons import explain
from cladesite.localization.records import Record

_DECIMALS = 6
_RESULTS_AT_ONCE = 500


def results(
    model: LocalizationModel,
    records: list[Record],
    predictions: Predictions,
    reasons: bool = False,
) -> Iterator[dict[str, Any]]:
    """Fields that the model cannot fill are left out, and `reasons` unless they are asked for."""
    probabilities = predictions.probabilities
    likeliest, rounded = probabilities.argmax(1).tolist(), probabilities.round(_DECIMALS).tolist()
    whys = explain(model, records, predictions) if reasons else repeat(None)
    for row, (record, best, shares, why) in enumerate(zip(records, likeliest, rounded, whys, strict=False)):
        result = {
            "id": record.id,
            "localization": model.classes[best],
            "probability": shares[best],
            "probabilities": dict(zip(model.classes, shares, strict=True)),
            "uncertain": bool(predictions.doubts[row]),
            "doubt": predictions.doubts[row] or None,
            "unknown_values": predictions.unknown_values.get(row, []),
        }
        if model.multi_label:
            called = compress(model.classes, predictions.called[row])
            result["locations"] = sorted(called, key=lambda name: -shares[model.classes.index(name)])
        if predictions.training_labels:
            result["training_label"] = predictions.training_labels[row]
        if predictions.sorting:
            result |= predictions.sorting[row]._asdict()
        if why:
            result["reasons"] = why
        yield result


def json_pieces(answers: Iterator[dict[str, Any]]) -> Iterator[bytes]:
    """A JSON array in pieces, so that the results need not all be in memory."""
    separator = b"["
    while some := list(islice(answers, _RESULTS_AT_ONCE)):
        yield separator + orjson.dumps(some)[1:-1]
        separator = b","
    yield b"]"


def table_lines(
    models: list[LocalizationModel], answers: Iterator[dict[str, Any]], reasons: bool
) -> Iterator[bytes]:
    """With several models, a row fills only the class columns of its own, which a last column names."""
    classes = list(dict.fromkeys(name for model in models for name in model.classes))
    multi_label = any(model.multi_label for model in models)
    extras = ["uncertain", *["locations"] * multi_label, "unknown_values", *["reasons"] * reasons, "doubt"]
    extras += Sorting._fields * any(model.evidence.scalers for model in models)
    extras += ["training_label"] * any(model.seen for model in models)
    extras += ["model"] * (len(models) > 1)
    yield tsv_line(["id", "localization", "probability", *map(inert, classes), *extras])
    for answer in answers:
        shares = answer["probability"], *map(answer["probabilities"].get, classes)
        numbers = ("" if share is None else f"{share:.{_DECIMALS}f}" for share in shares)
        named = inert(answer["id"]), inert(answer["localization"])
        yield tsv_line([*named, *numbers, *(_cell(answer.get(name)) for name in extras)])


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return f"{value['name']}@{value['version']}"
    return inert("; ".join(value) if isinstance(value, list) else str(value))
