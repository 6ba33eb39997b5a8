"""Training the N-terminal network, on peptides where TargetP states them and on locations elsewhere."""

from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from cladesite.localization.features.sequence import residues
from cladesite.localization.features.sequence.residues import UNKNOWN
from cladesite.localization.features.sequence.search import substitution_scores
from cladesite.localization.features.sequence.terminus import (
    AVERAGES,
    CUT_KINDS,
    NO_CUT,
    POOLS,
    REACH,
    SHORTEST_PEPTIDE,
    WORD,
    TerminusNetwork,
    possible_cuts,
    terminal_codes,
    termini_of,
)
from cladesite.localization.organisms import plant_sign
from cladesite.localization.prediction.factors import PEPTIDES
from cladesite.localization.starter.corpus import CLASSES, UNSTATED, Corpus

CHANNELS, UNITS, EMBEDDING = 32, 96, 12
LAYERS, STEPS, BATCH = 5, 2500, 64
CLEAVAGE_LAYERS, CLEAVAGE_STEPS, CLEAVAGE_BATCH = 4, 1200, 32
PEAK_RATE, WEIGHT_DECAY, DROPOUT = 6e-3, 0.3, 0.05
MUTATED, SPLICED, WITHOUT_KINGDOM = 0.1, 0.8, 0.3
"""The shares of residues swapped for similar ones, of peptides made of two, and of kingdoms withheld."""
_INSIDE_SCALE, _BIAS_SCALE = 0.05, 5
"""They set how fast these two terms of a cut's score learn."""
_RARE = 0.01
_PEPTIDES_BY_LOCATION = {
    "Cytoplasm": (1, _RARE, _RARE, _RARE, _RARE),
    "Nucleus": (1, _RARE, _RARE, _RARE, _RARE),
    "Peroxisome": (1, _RARE, _RARE, _RARE, _RARE),
    "Golgi.apparatus": (1, 0.3, _RARE, _RARE, _RARE),
    "Extracellular": (0.3, 1, _RARE, _RARE, _RARE),
    "Mitochondrion": (0.3, _RARE, 1, _RARE, _RARE),
    "Plastid": (0.05, _RARE, _RARE, 1, 0.5),
}
"""How well each kind of peptide fits a protein with this location and no stated peptide."""
_IN_SECRETORY_PATHWAY = 1, 1, _RARE, _RARE, _RARE


class Trainee(nn.Module):
    """`TerminusNetwork`, with dropout, and with few parameters for its letters and positions."""

    def __init__(self, layers: int, normalized: bool) -> None:
        super().__init__()
        self.embedding = nn.Parameter(torch.tensor(_first_embedding()))
        self.words = nn.Conv2d(EMBEDDING, CHANNELS, (1, WORD), bias=False)
        places = torch.arange(1, REACH + 1).log()
        self.position_basis = torch.exp(-((places[:, None] - torch.linspace(0, places[-1], 12)) ** 2) / 0.3)
        self.positions = nn.Linear(12, CHANNELS)
        self.filters = nn.ModuleList(
            nn.Conv2d(CHANNELS, CHANNELS, (1, 3), padding=(0, 2**layer), dilation=(1, 2**layer))
            for layer in range(layers)
        )
        self.norms = nn.ModuleList(
            nn.BatchNorm2d(CHANNELS) if normalized else nn.Identity() for _ in range(layers)
        )
        for name, gains in self.norms.named_parameters():
            nn.init.constant_(gains, 0.5 * name.endswith("weight"))
        self.cut_biases = nn.Linear(12, CUT_KINDS, bias=False)
        self.cuts = nn.Linear(CHANNELS, 2 * CUT_KINDS, bias=False)
        self.hidden = nn.Linear((len(POOLS) + 1) * CHANNELS + CUT_KINDS + 1, UNITS)
        self.output = nn.Linear(UNITS, len(PEPTIDES) + len(CLASSES) + 1)
        self.averages = torch.tensor(AVERAGES)

    def forward(
        self, codes: torch.Tensor, possible: torch.Tensor, plant: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        letters = torch.eye(UNKNOWN + 1)[codes] @ self.embedding
        with torch.autocast("cpu", enabled=self.training):
            states = self.words(letters[:, None].permute(0, 3, 1, 2))
            states = functional.relu(states + self.positions(self.position_basis).T[:, None])
            for filters, norm in zip(self.filters, self.norms, strict=True):
                states = states + functional.relu(
                    norm(filters(functional.dropout2d(states, DROPOUT, self.training)))
                )
            peaks = functional.max_pool2d(states, (1, REACH)).flatten(1).float()
        states = states.permute(0, 2, 3, 1)[:, 0].float()
        last, inside = self.cuts(states).transpose(1, 2).chunk(2, 1)
        cuts = last + _INSIDE_SCALE * inside.cumsum(2) + _BIAS_SCALE * self.cut_biases(self.position_basis).T
        cuts = torch.where(possible[:, None], cuts, NO_CUT)
        totals = cuts.logsumexp(2)
        pooled = functional.dropout(
            torch.cat([peaks, (self.averages @ states).flatten(1)], 1), DROPOUT, self.training
        )
        units = functional.relu(self.hidden(torch.cat([pooled, totals.asinh(), plant[:, None]], 1)))
        scores = self.output(units) + functional.pad(totals, (1, len(CLASSES) + 1))
        return scores, cuts - totals[..., None]

    @torch.no_grad()
    def exported(self) -> TerminusNetwork:
        self.eval()
        layers = [
            nn.utils.fuse_conv_bn_eval(filters, norm) if isinstance(norm, nn.BatchNorm2d) else filters
            for filters, norm in zip(self.filters, self.norms, strict=True)
        ]
        arrays = (
            torch.einsum("ae,cew->wac", self.embedding, self.words.weight[:, :, 0]),
            self.positions(self.position_basis),
            torch.stack(
                [each.get_parameter("weight")[:, :, 0].permute(1, 2, 0).flatten(1) for each in layers]
            ),
            torch.stack([each.get_parameter("bias") for each in layers]),
            self.cuts.weight.T * torch.tensor([1, _INSIDE_SCALE]).repeat_interleave(CUT_KINDS),
            _BIAS_SCALE * self.cut_biases(self.position_basis),
            *(self.hidden.weight.T, self.hidden.bias, self.output.weight.T, self.output.bias),
        )
        # Half precision costs no accuracy, and halves the compressed model.
        return TerminusNetwork(*(each.half().float().contiguous().numpy() for each in arrays))


def train_terminus(corpus: Corpus, seed: int) -> TerminusNetwork:
    """For the kind of peptide, the locations and the membrane. Knowing the cuts helps it to learn those."""
    random, network = np.random.default_rng(seed), _untrained(seed, LAYERS, normalized=True)
    substitutes, plant = _substitutes(random), plant_sign(corpus.kingdoms)
    fits = torch.tensor(_peptide_fits(corpus)).log()
    truths = torch.tensor(np.column_stack([corpus.locations, corpus.membrane])).float()
    located = torch.tensor(corpus.located[:, None]).float()

    def loss(rows: np.ndarray) -> torch.Tensor:
        known = plant[rows] * (random.random(len(rows)) > WITHOUT_KINGDOM)
        scores, cuts = network(*_mutated(corpus.sequences[rows], substitutes, random), torch.tensor(known))
        kinds, places = scores[:, : len(PEPTIDES)], scores[:, len(PEPTIDES) :]
        misfit = _cut_loss(cuts, corpus.peptides[rows], corpus.cleavages[rows])
        misfit -= (kinds.log_softmax(1) + fits[rows]).logsumexp(1).sum()
        misplaced = functional.binary_cross_entropy_with_logits(
            places, truths[rows], located[rows], reduction="sum"
        )
        return (misfit + misplaced / 2) / len(rows)

    return _descend(network, loss, random.choice(len(corpus), (STEPS, BATCH), p=_chances(corpus)))


def train_cleavage(corpus: Corpus, seed: int) -> TerminusNetwork:
    """For the cuts alone, which it places better than a network with other things to learn."""
    random, network = np.random.default_rng(seed), _untrained(seed, CLEAVAGE_LAYERS, normalized=False)
    substitutes, cleaved = _substitutes(random), corpus.take(corpus.peptides > 0)
    alike = {kind: np.flatnonzero(cleaved.peptides == kind) for kind in np.unique(cleaved.peptides)}

    def loss(rows: np.ndarray) -> torch.Tensor:
        made = [_spliced(cleaved, row, alike[cleaved.peptides[row]], random) for row in rows]
        sequences, cleavages = zip(*made, strict=True)
        _, cuts = network(*_mutated(sequences, substitutes, random), torch.zeros(len(rows)))
        return _cut_loss(cuts, cleaved.peptides[rows], np.array(cleavages)) / len(rows)

    return _descend(network, loss, random.integers(len(cleaved), size=(CLEAVAGE_STEPS, CLEAVAGE_BATCH)))


def _untrained(seed: int, layers: int, normalized: bool) -> Trainee:
    torch.manual_seed(seed)
    return Trainee(layers, normalized).to(memory_format=torch.channels_last)


def _descend(
    network: Trainee, loss: Callable[[np.ndarray], torch.Tensor], batches: np.ndarray
) -> TerminusNetwork:
    """AdamW, with a rate that rises briefly and then falls to zero."""
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    for step, rows in enumerate(batches):
        optimizer.param_groups[0]["lr"] = PEAK_RATE * min(20 * (step + 1), len(batches) - step) / len(batches)
        optimizer.zero_grad()
        loss(rows).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2, foreach=True)
        optimizer.step()
    return network.exported()


def _cut_loss(cuts: torch.Tensor, peptides: np.ndarray, cleavages: np.ndarray) -> torch.Tensor:
    rows = np.flatnonzero((peptides > 0) & (cleavages >= SHORTEST_PEPTIDE) & (cleavages <= REACH))
    return -cuts[rows, peptides[rows] - 1, cleavages[rows] - 1].sum()


def _mutated(
    sequences: Iterable[str], substitutes: np.ndarray, random: np.random.Generator
) -> tuple[torch.Tensor, torch.Tensor]:
    """Their codes, and their possible cuts."""
    proteins = termini_of(sequences)
    codes = terminal_codes(proteins)
    draws = random.integers(substitutes.shape[1], size=codes.shape)
    return torch.tensor(substitutes[codes, draws]), torch.tensor(possible_cuts(proteins.lengths))


def _spliced(corpus: Corpus, row: int, alike: np.ndarray, random: np.random.Generator) -> tuple[str, int]:
    """A protein's cleavage site, between the start of a second protein and the mature part of a third."""
    sequence, cut = corpus.sequences[row], corpus.cleavages[row]
    first, last = alike[random.integers(len(alike), size=2)]
    before, after = random.integers(7, 14), random.integers(3, 9)
    if random.random() < SPLICED:
        sequence = sequence[: cut + after] + corpus.sequences[last][corpus.cleavages[last] + after :]
    if random.random() < SPLICED and min(cut, other_cut := corpus.cleavages[first]) > before + 3:
        return corpus.sequences[first][: other_cut - before] + sequence[cut - before :], other_cut
    return sequence, cut


def _peptide_fits(corpus: Corpus) -> np.ndarray:
    table = np.array([_PEPTIDES_BY_LOCATION.get(name, _IN_SECRETORY_PATHWAY) for name in CLASSES])
    guessed = (corpus.locations[..., None] * table).max(1)
    stated = np.eye(len(PEPTIDES))[corpus.peptides]
    return np.where(corpus.peptides[:, None] == UNSTATED, guessed, stated).astype(np.float32)


def _chances(corpus: Corpus) -> np.ndarray:
    """Of being drawn. Half of the proteins are nuclear or cytoplasmic, and their termini teach little."""
    others = [name not in ("Cytoplasm", "Nucleus") for name in CLASSES]
    chances = np.where(corpus.locations[:, others].any(1), 1, 0.5)
    chances[corpus.peptides > 0] = 1.5
    return chances / chances.sum()


def _substitutes(random: np.random.Generator) -> np.ndarray:
    """(codes, draws): mostly the code itself, and otherwise one that BLOSUM62 finds alike."""
    odds = 2 ** (substitution_scores()[:UNKNOWN, :UNKNOWN] / 2) * residues.BACKGROUND * (1 - np.eye(UNKNOWN))
    table = np.repeat(np.arange(UNKNOWN + 1)[:, None], 2000, axis=1)
    swapped = round(MUTATED * table.shape[1])
    for code, row in enumerate(odds):
        table[code, :swapped] = random.choice(UNKNOWN, swapped, p=row / row.sum())
    return table


def _first_embedding() -> np.ndarray:
    """The principal components of BLOSUM62, so that similar residues start alike."""
    scores = substitution_scores()[:UNKNOWN, :UNKNOWN].astype(np.float32)
    vectors, sizes, _ = np.linalg.svd(scores - scores.mean(0))
    components = (vectors * np.sqrt(sizes))[:, :EMBEDDING]
    return np.vstack([components / components.std(), np.zeros(EMBEDDING)], dtype=np.float32)
