"""A client for Flickr's `flickr.tags.getRelated`."""

from xml.etree import ElementTree

from picturable.errors import Refusal

TIMEOUT_SECONDS = 30
TAG_NOT_FOUND_CODE = "1"


def get_related(url: str, api_key: str, tag: str) -> list[str]:
    """Returns the tags that Flickr relates to `tag`.

    An outage or a bad API key raises a `Refusal`, because treating it as "no related tags" would
    spoil a run.
    """
    import requests

    query = {"method": "flickr.tags.getRelated", "api_key": api_key, "tag": tag}
    try:
        response = requests.get(url, query, timeout=TIMEOUT_SECONDS)
    except requests.RequestException as error:
        # The error's text is left out, because it quotes the URL, which contains the API key.
        raise Refusal(f"Flickr cannot be reached ({type(error).__name__}).") from None
    try:
        reply = ElementTree.fromstring(response.content)
    except ElementTree.ParseError:
        reply = ElementTree.Element("none")
    if response.ok and reply.get("stat") == "ok" and (tags := reply.find("tags")) is not None:
        return [element.text for element in tags if element.text]
    problem = reply.find("err")
    if problem is None:
        raise Refusal(f"Flickr's answer (HTTP {response.status_code}) is not a list of tags.")
    if problem.get("code") == TAG_NOT_FOUND_CODE:
        return []
    raise Refusal(f"Flickr refused, with error {problem.get('code')}: {problem.get('msg')}.")
