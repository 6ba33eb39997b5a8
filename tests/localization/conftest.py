import pytest

from cladesite.localization.loading import Sources, load_dataset
from cladesite.localization.settings import LocalizationSettings
from cladesite.localization.training import train_localization


@pytest.fixture(scope="session")
def train():
    """Quickly: one learner and two folds."""

    def run(dataset, **options):
        settings = LocalizationSettings(**{"learners": ["logistic"], "folds": 2, **options})
        return train_localization(dataset, settings, threads=1)

    return run


@pytest.fixture(scope="session")
def genes(example):
    """The example's 300 genes, with every kind of evidence. Shared, so never change it."""
    files = {"interactions": [example / "interactions.tsv"], "sequences": example / "proteins.fa"}
    return load_dataset(Sources(example / "genes.csv", ["localization"], **files))


@pytest.fixture(scope="session")
def model(genes, train):
    return train(genes)


@pytest.fixture
def load(tmp_path):
    """`load(table, label, ...)`, with the text of each file in place of its path."""

    def run(table, *label, **options):
        def saved(name, text):
            (tmp_path / name).write_text(text)
            return tmp_path / name

        for name in {"sequences", "label_map"} & set(options):
            options[name] = saved(name, options[name])
        if "interactions" in options:
            options["interactions"] = [saved("edges", options["interactions"])]
        return load_dataset(Sources(saved("genes.csv", table), label, **options))

    return run
