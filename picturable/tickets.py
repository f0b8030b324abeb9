"""What a server and its clients agree on when a request has to wait for a job."""

TICKET_HEADER = "Picturable-Ticket"
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.1, 2.0


def pause_after(attempts: int) -> float:
    return min(FIRST_PAUSE_SECONDS * (attempts + 1), LONGEST_PAUSE_SECONDS)
