"""The cache of a language model's replies."""

from collections.abc import Callable

from picturable.systems.base import Reply
from tagging.models import LlmReply, Run


def cached_reply(run: Run | None, digest: str, ask: Callable[[], Reply]) -> Reply:
    """Stores each reply as it arrives, so that a run which is stopped has lost none.

    A picture that is tagged on request belongs to no run.
    """
    dataset = run.dataset if run else None
    stored = LlmReply.objects.filter(dataset=dataset, digest=digest)
    if found := stored.values_list("text", "prompt_tokens", "completion_tokens").first():
        return Reply(*found)
    reply = ask()
    row = LlmReply(dataset=dataset, digest=digest, paid_by=run, **reply._asdict())
    LlmReply.objects.bulk_create([row], ignore_conflicts=True)
    return reply
