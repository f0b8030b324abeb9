"""How someone who leaves without finishing gets back to the crowd platform."""

from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from annotation.models import Campaign, Ending

# This parameter holds the code in Prolific's completion address.
CODE_PARAMETER = "cc"


class WayOut(NamedTuple):
    code: str
    address: str


def way_out(campaign: Campaign, ending: Ending) -> WayOut:
    """The address is the completion address with this ending's code, or the return address."""
    code = getattr(campaign, f"{ending}_code")
    for address in map(urlsplit, (campaign.completion_url, campaign.decline_url) if code else ()):
        query = dict(parse_qsl(address.query))
        if CODE_PARAMETER in query:
            query[CODE_PARAMETER] = code
            return WayOut(code, address._replace(query=urlencode(query)).geturl())
    return WayOut(code, campaign.decline_url)
