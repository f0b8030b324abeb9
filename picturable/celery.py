from collections.abc import Iterable
from typing import Any

from celery import Celery
from django.conf import settings

app = Celery("picturable")

# Kombu only hides a message that has been delivered, and each poll would scan them all.
_TIDYING = (
    "DELETE FROM kombu_message WHERE NOT visible",
    """CREATE TRIGGER IF NOT EXISTS delete_delivered AFTER UPDATE OF visible ON kombu_message
    WHEN NOT NEW.visible BEGIN DELETE FROM kombu_message WHERE id = NEW.id; END""",
)


@app.add_defaults
def _configuration() -> dict[str, Any]:
    configuration: dict[str, Any] = {
        "broker_url": settings.CELERY_BROKER_URL,
        "broker_connection_retry_on_startup": True,
        "broker_connection_max_retries": None,
        # A message is acknowledged when its step starts, so this timeout matters only for messages
        # that a dead worker had fetched. A message that is delivered twice is harmless, because it
        # cannot claim a step that is already held.
        "broker_transport_options": {"visibility_timeout": settings.SILENCE_SECONDS},
        "imports": ["jobs.tasks"],
        "task_ignore_result": True,
        "worker_enable_remote_control": False,
        "worker_hijack_root_logger": False,
        "worker_prefetch_multiplier": 1,
    }
    if settings.CELERY_BROKER_URL.startswith("sqla+"):
        configuration |= _embedded_broker()
    return configuration


def prepare_embedded_broker(queues: Iterable[str]) -> None:
    """Creates the SQLite broker's tables and queues, and has it delete delivered messages.

    Workers that start together would otherwise race to create them, and one would fail.
    """
    if settings.CELERY_BROKER_URL.startswith("sqla+"):
        with app.connection_for_write() as connection:
            channel: Any = connection.default_channel
            session = channel.session
            with session, session.begin():
                for statement in _TIDYING if "sqlite" in settings.CELERY_BROKER_URL else ():
                    session.connection().exec_driver_sql(statement)
            with session:
                for queue in queues:
                    channel.queue_declare(queue)


def _embedded_broker() -> dict[str, Any]:
    from kombu.transport.sqlalchemy import Transport
    from sqlalchemy.pool import NullPool

    # The interval is set on the class, because a transport option would be passed on to SQLAlchemy,
    # which rejects it.
    Transport.polling_interval = 0.2
    return {
        # A pooled SQLite connection must not be carried across the worker's fork.
        "broker_transport_options": {"poolclass": NullPool, "connect_args": {"timeout": 30}},
        # With a prefetch limit, a polling worker idles up to two seconds after each task.
        "worker_prefetch_multiplier": 0,
    }
