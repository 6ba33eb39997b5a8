"""A localization model of format 1, in format 2."""

import re
from dataclasses import replace
from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np

from cladesite.modelfile.stored import StoredModel

_ACIDS = "{A|C|D|E|F|G|H|I|K|L|M|N|P|Q|R|S|T|V|W|Y}"
_PROPERTIES = "{hydropathy|charge|smallness|proline|aromaticity}"
_REGIONS = "{membrane|folded|loose|disordered} regions"
_KINDS = "AG", "ST", "NQH", "DE", "KR", "ILVM", "FWY", "P", "C"
_PAIRS = "|".join(map(" and ".join, combinations_with_replacement(_KINDS, 2)))
_COMMON_MOTIFS = """nuclear signal|basic cluster|nuclear export|sumoylation|glycosylation|metal binding|\
proline-directed kinase site|acidic kinase site|basic kinase site|SH3 ligand"""
_SEGMENT = "".join(
    f"""{which} segment: {{certainty|log residues before|log residues after|relative position}}
{which} segment, band {{1|2|3|4|5|6|7|8|9|10}}: {{hydropathy|charge}}
{which} segment: share of {{A|C|F|G|I|L|S|V|W|Y}}\n"""
    for which in ("later", "early")
)
_SEQUENCE_FEATURES = f"""log length
share of {_ACIDS}
mean {_PROPERTIES}
absolute charge
{_REGIONS}: share of {_ACIDS}
{_REGIONS}: log size
{_REGIONS}: share of the protein
pairs {{1|2|3 or 4}} apart: {{{_PAIRS}}}
{{residues 2-12|residues 2-30|residues 26-60|residues 61-100|last 12|last 50}}: share of {_ACIDS}
N-terminal band {{1|2|3|4|5|6|7|8|9|10|11|12}}: {{hydropathy|charge}}
C-terminal band {{1|2|3|4|5|6}}: {{hydropathy|charge}}
residue {{2|3|4|-4|-3|-2|-1}}: {_PROPERTIES}
residue 2 is {{A|G|L|S}}
residues before acid {{1|2|4}}
{{R|ST}} before acid 2
{{start|middle|end}} peak: {{insertion 7|insertion 12|insertion 25|hydropathy 17|KR 6|KR 18|positive 30|\
negative 20|ST 20|QN 20|P 20|G 20|RS 20|C 30|CH 24|coiled coil 28|disorder 36}}
motif count: {{{_COMMON_MOTIFS}|ER retention|ER retention, strict|ER retrieval|ER retrieval, N-terminal|\
peroxisomal 1|peroxisomal 1, strict|peroxisomal 2|prenylation|double prenylation|myristoylation|\
bipartite nuclear signal|tyrosine sorting|dileucine sorting|zinc finger|helical DNA binding|\
other DNA binding|chromatin|AT hook|RNA recognition|RS and RGG repeats|helicase|WD repeat|RING finger|\
ankyrin repeat|leucine-rich repeat|protein kinase|P-loop|small GTPase|motor|EF hand|signalling adaptor|\
dehydrogenase|fatty acid oxidation|mitochondrial carrier|pentatricopeptide repeat|light harvesting|\
thioredoxin|cytochrome P450|desaturase|transporter|receptor|cell adhesion|secreted protease|collagen|\
paired cysteines}}
motif density: {{{_COMMON_MOTIFS}}}
helix of {{11|18}}: {{hydrophobic moment|amphipathic score|amphipathic score at the start}}
signal peptide: {{score|cleavage site|site score|core position}}
after the cleavage site: {_PROPERTIES}
membrane above {{-0.6|-0.28|0}}: log {{segments|residues}}
{_SEGMENT}"""
_POOLS = "mean", "maximum", "first 32", "last 8"
_WALK = {"unseen_partners": 0.5, "walk_weight": 5, "minor_scale": 0.4, "most_links": 30}
_VOTING = {"sure_evidence": 5, "unseen_hits": 0.5, "vote_scale": 6, "evidence_scale": 0.75}
_ADDED = {"log-linear": {"floor": 2e-3}, "marginals": {"floor": 2e-3}, "neighbours": {"count": 15.0}}


def upgraded(stored: StoredModel) -> StoredModel:
    structure, arrays = dict(stored.structure), dict(stored.arrays)
    arrays.pop("attributes/imputer/columns", None)
    for scaler in [name.removesuffix("centre") for name in arrays if name.endswith("/centre")]:
        arrays |= {f"{scaler}gain": np.array(1.5), f"{scaler}limit": np.array(100.0)}
    for match in [
        name.removesuffix("attribute_starts") for name in arrays if name.endswith("/attribute_starts")
    ]:
        starts, columns = arrays[f"{match}attribute_starts"], len(arrays[f"{match}stored"])
        arrays[f"{match}attribute_stops"] = np.append(starts[1:], columns)
    structure["attributes"] = [
        each | {"usually_filled": each["filled"] >= 0.9, "bounds": None, "profile": None}
        for each in structure["attributes"]
    ]
    numbers = [each["name"] for each in structure["attributes"] if each["type"] == "number"]
    structure["layout"] = structure["layout"] | {"measurements": numbers}
    structure["interactions"] = structure["interactions"] and structure["interactions"] | _WALK
    structure["homologues"] = dict(_VOTING) if "homologues/names" in arrays else None
    structure["features"] = _feature_names(structure, len(arrays.get("embedding/centre", ())))

    def renamed(place: str, class_names: dict[str, str]) -> dict[str, str]:
        kinds = {name: re.sub(r"\B([A-Z])", r"-\1", each).lower() for name, each in class_names.items()}
        for name, kind in kinds.items():
            arrays.update(
                {f"{place}{name}/{key}": np.array(v, float) for key, v in _ADDED.get(kind, {}).items()}
            )
        return kinds

    stack = structure["stack"] = dict(structure["stack"])
    stack["members"] = renamed("stack/", stack["members"])
    stack["combiners"] = [
        each | {"predictors": renamed(f"stack/{number}/", each["predictors"])}
        for number, each in enumerate(stack["combiners"])
    ]
    return replace(stored, structure=structure, arrays=arrays)


def _feature_names(structure: dict[str, Any], embedded: int) -> dict[str, list[str]]:
    attributes, classes = structure["attributes"], structure["classes"]
    sparse = [each for each in attributes if each["type"] == "number" and not each["usually_filled"]]
    types = (f"{name} partners" for name in (structure["interactions"] or {}).get("types", ()))
    patterns = (re.split("[{}]", line) for line in _SEQUENCE_FEATURES.splitlines())
    names = {
        "attributes": [f"{a['name']} [{value}]" for a in attributes for value in a["values"] or [a["type"]]]
        + [f"{each['name']} is missing" for each in sparse],
        "interactions": [
            f"{kind}: {name}" for kind in ("all", "weighted", "walk", *types) for name in classes
        ],
        "sequence": ["".join(each) for parts in patterns for each in product(*(p.split("|") for p in parts))],
        "embedding": [f"{pool} {unit}" for pool in _POOLS for unit in range(embedded // len(_POOLS))],
        "homologues": [f"{kind}: {name}" for kind in ("vote", "strongest hit") for name in classes],
    }
    return {name: names[name] for name in structure["views"] + ["homologues"] * bool(structure["homologues"])}
