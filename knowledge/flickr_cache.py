"""Related tags from Flickr's API. Each word is requested once, within Flickr's rate limit."""

import time
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from knowledge.flickr import get_related
from knowledge.models import FlickrPace, FlickrReply
from picturable.errors import Refusal
from picturable.text.indexes.related_tags import RelatedTags
from picturable.text.keys import Key
from picturable.text.lemmas import likeliest_lemma

# Flickr allows 3,600 calls an hour.
PAUSE = timedelta(seconds=1.01)


class LiveFlickr(RelatedTags):
    def __init__(self, checkpoint: Callable[[], None]) -> None:
        self._checkpoint = checkpoint
        self._known: dict[tuple[str, Key], frozenset[str]] = {}

    def related(self, spelling: str, key: Key = Key()) -> frozenset[str]:
        tag = likeliest_lemma(spelling.casefold(), key.language)
        if (tag, key) not in self._known:
            reply = FlickrReply.objects.filter(pk=tag).first()
            if reply is None:
                self._checkpoint()
                reply = ask(tag)
            self._known[tag, key] = frozenset(map(key, reply.related))
        return self._known[tag, key]


def ask(tag: str) -> FlickrReply:
    if not settings.FLICKR_API_KEY:
        raise Refusal("Set FLICKR_API_KEY, for the workers too, to use Flickr's related tags.")
    _wait_for_a_turn()
    related = get_related(settings.FLICKR_API_URL, settings.FLICKR_API_KEY, tag)
    return FlickrReply.objects.get_or_create(pk=tag, defaults={"related": related})[0]


def _wait_for_a_turn() -> None:
    with transaction.atomic():
        paces = FlickrPace.objects.select_for_update()
        pace, _ = paces.get_or_create(pk=1, defaults={"next_call_at": timezone.now()})
        turn = max(pace.next_call_at, timezone.now())
        pace.next_call_at = turn + PAUSE
        pace.save()
    time.sleep(max(0, (turn - timezone.now()).total_seconds()))
