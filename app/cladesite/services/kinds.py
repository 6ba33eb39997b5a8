"""Every task that can be submitted as a job."""

from cladesite.services.localization_serving import EvaluateLocalization, Localize
from cladesite.services.localization_training import CompareLocalization, TrainLocalization
from cladesite.services.splice_evaluation import CompareSplice, EvaluateSplice
from cladesite.services.splice_scan import Scan
from cladesite.services.splice_training import TrainSplice
from cladesite.services.splice_variants import Variants
from cladesite.services.tasks import Task

TASKS: list[type[Task]] = [
    TrainSplice,
    Scan,
    Variants,
    EvaluateSplice,
    CompareSplice,
    TrainLocalization,
    Localize,
    EvaluateLocalization,
    CompareLocalization,
]
