from tagging.models.corrections import CorrectedItem, Correction, ItemTags, Suggester, TagWords
from tagging.models.runs import (
    HiddenTestAttempt,
    Illustration,
    LlmReply,
    Output,
    Run,
    Task,
    Topic,
    TopicShare,
    joined_keys,
)
from tagging.models.trained import TrainedModel

__all__ = [
    "CorrectedItem",
    "Correction",
    "HiddenTestAttempt",
    "Illustration",
    "ItemTags",
    "LlmReply",
    "Output",
    "Run",
    "Suggester",
    "TagWords",
    "Task",
    "Topic",
    "TopicShare",
    "TrainedModel",
    "joined_keys",
]
