"""The job that tunes a system, and then runs it."""

from evaluation import deferring, tuning  # noqa: F401  The first registers a job of its own.
from jobs.pipeline import Stage, register
from tagging.pipelines import ANSWERING, PREPARING

register(
    tuning.KIND,
    *PREPARING,
    Stage("Trying parameters", tuning.try_out, tuning.untried, weight=400),
    Stage("Choosing", tuning.choose),
    *ANSWERING,
)
