"""Every task that can be submitted as a job."""

from cladesite.services.annotation_checks import Check, EvaluateGenes
from cladesite.services.gene_finding import Annotate
from cladesite.services.localization_serving import EvaluateLocalization, Localize
from cladesite.services.localization_training import CompareLocalization, TrainLocalization
from cladesite.services.splice_evaluation import CompareSplice, EvaluateSplice
from cladesite.services.splice_scan import Scan
from cladesite.services.splice_training import TrainSplice
from cladesite.services.splice_variants import Variants
from cladesite.services.tasks import Task

TASKS: list[type[Task]] = [
    TrainSplice,
    Annotate,
    Check,
    Scan,
    Variants,
    EvaluateSplice,
    EvaluateGenes,
    CompareSplice,
    TrainLocalization,
    Localize,
    EvaluateLocalization,
    CompareLocalization,
]
