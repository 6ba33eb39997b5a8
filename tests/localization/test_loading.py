import numpy as np
import pytest

from cladesite.errors import DataError
from cladesite.localization.loading import Sources, load_dataset
from cladesite.localization.training.classes import labelled_records
from cladesite.localization.training.screening import screened_attributes

FILLER = "".join(f"F{n},{'ab'[n % 2]}\n" for n in range(6))


def labels_of(dataset):
    return {record.id: record.labels for record in dataset.records}


def screened(dataset, multi_label=False):
    labelled = labelled_records(dataset, (), multi_label, dataset.notes)
    return labelled, screened_attributes(dataset.attributes, labelled, dataset.trusted, dataset.notes)


def test_repeated_rows_lists_in_a_cell_and_yes_no_columns_give_the_same_features(load, train):
    motifs = [["wd40"], ["wd40", "kinase"], ["kinase", "zinc"], ["zinc"]] * 3
    rows = [(f"G{n}", each, "ab"[n % 3 > 0]) for n, each in enumerate(motifs)]
    header = "gene\tmotif\tplace\n"
    tables = [header + "".join(f"{gene}\t{motif}\t{place}\n" for gene, each, place in rows for motif in each)]
    tables += [
        header + "".join(f"{g}\t{mark.join(each)}\t{p}\n" for g, each, p in rows) for mark in (";", ", ", "|")
    ]
    models = [train(load(table, "place")) for table in tables]
    assert {tuple(model.evidence.attributes.attributes[0].values) for model in models} == {
        ("kinase", "wd40", "zinc")
    }
    wide = "gene,MOTIF wd40,MOTIF kinase,MOTIF zinc,place\nnew,Yes,Yes,No,?\n"
    answers = [
        model.predict(load(table, "place").records[1:2]) for model, table in zip(models, tables, strict=True)
    ]
    answers.append(models[0].predict(load(wide, "place").records))
    assert np.ptp([answer.probabilities for answer in answers], axis=0).max() < 1e-6


def test_a_comma_inside_a_name_does_not_make_a_list(load):
    rows = "".join(
        f'G{n},"{["Auxotrophies, carbon", "Mating"][n % 3 > 0]}",{"ab"[n % 2]}\n' for n in range(12)
    )
    assert screened(load("gene,phenotype,place\n" + rows, "place"))[1][0].values == [
        "Auxotrophies, carbon",
        "Mating",
    ]


@pytest.mark.parametrize(
    ("table", "label"),
    [
        ("id,place\nA,Nucleus; Cytoplasm\nB,Cytoplasm\nC,unknown\n", ["place"]),
        ("id,place\nA,Nucleus\nA,Cytoplasm\nA,nucleus\nB,Cytoplasm\nC,?\n", ["last"]),
        ("id,first,second\nA,Nucleus,Cytoplasm\nB,Cytoplasm,\nC,,\n", ["first", "second"]),
        ("id,Nucleus,Cytoplasm\nA,T,TRUE\nB,F,1\nC,F,F\n", ["nucleus", "cytoplasm"]),
        (">A Nucleus,Cytoplasm\nMK\n>B Cytoplasm\nMA\n>C\nMV\n", ["header"]),
        (
            "Entry\tCC\nA\tSUBCELLULAR LOCATION: Nucleus membrane {ECO:1}. Cytoplasm, cytosol.\n"
            "B\tSUBCELLULAR LOCATION: Cytoplasm. Note=Nucleus too.\nC\t\n",
            ["CC"],
        ),
    ],
)
def test_every_way_of_giving_labels_agrees(load, table, label):
    assert labels_of(load(table, *label)) == {"A": ["Nucleus", "Cytoplasm"], "B": ["Cytoplasm"], "C": []}


def test_a_label_map_renames_and_is_kept_with_the_terms_that_were_met(load):
    table = "id\tCC\nA\tSUBCELLULAR LOCATION: Secreted, cell wall.\nB\tSUBCELLULAR LOCATION: Membrane.\n"
    dataset = load(table, "CC", label_map="secreted,Outside\nMembrane,\n")
    assert labels_of(dataset) == {"A": ["Outside"], "B": []}
    assert dataset.layout.label_map["Secreted, cell wall"] == "Outside"


def test_spellings_are_joined_and_conflicts_and_unlabelled_rows_are_counted(load):
    dataset = load("id,place\nA,b\nA,a\nA,a\nB, A\nC,todo\n" + FILLER, "place", unlabelled=["TODO"])
    notes = []
    records, classes, targets, _ = labelled_records(dataset, (), False, notes)
    assert (len(records), classes, targets[0].tolist()) == (8, ["a", "b"], [True, False])
    for words in ("conflicting labels: 1 (A)", "'A' as 'a'", "can predict: 1."):
        assert words in " ".join(notes)
    assert labelled_records(dataset, (), True, []).targets[0].all()


def test_a_sorted_category_is_not_taken_for_the_id(load):
    dataset = load(
        "complex,level,place\n" + "".join(f"C{n // 10},{n}.5,{'ab'[n % 2]}\n" for n in range(40)), "place"
    )
    assert [record.id for record in dataset.records[:2]] == ["line 2", "line 3"]


def test_sequences_and_interactions_join_by_any_of_a_genes_names(load):
    dataset = load(
        "orf,gene name,place\nYAL1,TFC3,a\nYAL2,,b\nYAL3,SSA1,a\n",
        "place",
        sequences=">sp|P1|X_YEAST Factor GN=Tfc3\nMK\n>sp|P2|Y_YEAST GN=YAL2\nMA\n",
        interactions="protein1 protein2 combined_score\n4932.YAL1 SSA1 900\n4932.YAL1 4932.YBR9 900\n",
    )
    assert [record.sequence for record in dataset.records] == ["MK", "MA", ""]
    assert dataset.edges[0].names == ["YAL1", "YAL3", "YBR9"]
    assert "no sequence in sequences: 1 (YAL3)" in dataset.notes[0]


@pytest.fixture
def suspicious():
    random = np.random.default_rng(0)
    places = np.sort(random.integers(3, size=90))
    columns = {
        "gene": [f"G{n}" for n in range(90)],
        "accession": [f"Q{n}" for n in range(90)],
        "row": range(90),
        "organism": ["yeast"] * 90,
        "curated": [["nucleus", "ER", "golgi"][p] if n % 3 == 0 else "unknown" for n, p in enumerate(places)],
        "code": [f"c{p}" for p in places],
        "score": places + random.random(90) / 2,
        "level": places + random.normal(size=90) / 2,
        "essential": random.choice(["yes", "no"], 90),
        "place": [["nucleus", "ER", "golgi"][p] for p in places],
    }
    return "\n".join(",".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)])


def test_leaks_and_identifiers_are_named_and_left_out(load, suspicious):
    dataset = load(suspicious, "place")
    assert [(each.name, each.type) for each in screened(dataset)[1]] == [
        ("level", "number"),
        ("essential", "flag"),
    ]
    assert [note.rpartition(": ")[2] for note in dataset.notes] == [
        "organism.",
        "accession, row.",
        "curated, code, score.",
    ]


def test_a_suspect_is_kept_when_asked_for(load, suspicious):
    dataset = load(suspicious, "place", features=["6-8"])
    assert [attribute.name for attribute in screened(dataset)[1]] == ["code", "score", "level"]
    assert dataset.notes[0].startswith("Kept as asked")


@pytest.mark.parametrize(
    ("table", "label", "options", "cause"),
    [
        ("id,a,b\nA,T,F\nB,F,maybe\n", ["a", "b"], {}, "line 3: b is 'maybe', but it is a T/F column"),
        ("id,place\n" + FILLER, ["place"], {"sequences": ">Z\nMK\n"}, r"No sequence in sequences \(Z\)"),
        ("id,place\n" + FILLER.replace("b", "a"), ["place"], {}, "at least 6 records and two classes"),
        ("id,place\n" + FILLER, ["place"], {}, "nothing to learn from"),
        ("id,place\n" + FILLER, ["place"], {"interactions": "X Y\n"}, "No interaction links"),
    ],
)
def test_bad_training_files_are_refused_with_the_cause(load, train, table, label, options, cause):
    with pytest.raises(DataError, match=cause):
        train(load(table, *label, **options))


@pytest.mark.parametrize(
    ("file", "label", "records", "classes", "kept"),
    [
        ("kdd2001/Genes_relation.data", "Localization", 862, 15, 7),
        ("uci/yeast.data", "last", 1462, 10, 8),
        ("proteomics/hyperLOPIT2015.csv.gz", "SVM marker set", 922, 14, 31),
        ("uniprot/bacillus_subtilis.tsv.gz", "Subcellular location [CC]", 1796, 11, 7),
        ("yeastgfp/yeastgfp.csv.gz", "6-28", 4151, 23, 1),
        ("deeploc/train.fasta.gz", "header", 11085, 10, 0),
    ],
)
def test_the_public_files_read_unedited(shared_data, file, label, records, classes, kept):
    labelled, attributes = screened(
        load_dataset(Sources(shared_data / file, [label])), multi_label="gfp" in file
    )
    assert (*labelled.targets.shape, len(attributes)) == (records, classes, kept)


def test_ids_match_exactly_before_they_match_in_any_case(load):
    table = "gene,place\ndl,a\nDl,b\nH,a\nh,b\nWG,a\n"
    fasta = ">P1 GN=Dl\nMK\n>P2 GN=dl\nMA\n>P3 GN=h\nMV\n>P4 GN=wg\nML\n"
    dataset = load(table, "place", sequences=fasta, interactions="gene1 gene2\nWG wg\nh dl\n")
    assert [record.sequence for record in dataset.records] == ["MA", "MK", "", "MV", "ML"]
    assert dataset.edges[0].names == ["WG", "wg", "h", "dl"]
