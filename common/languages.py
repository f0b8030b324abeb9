"""The language of a page: a campaign's, or else the browser's."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import translation
from django.utils.cache import patch_vary_headers
from django.views.decorators.cache import cache_control
from django.views.i18n import JavaScriptCatalog

from common.lanes import Lane, lane
from common.web import View
from picturable import names
from picturable.text.languages import language_code

CATALOGUE_SECONDS = 3600


def browser_language(get_response: View) -> View:
    """Unlike Django's own middleware, this leaves no language behind in its thread."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if (
            "HTTP_ACCEPT_LANGUAGE" in request.META
            or settings.LANGUAGE_COOKIE_NAME in request.COOKIES
        ):
            translation.activate(translation.get_language_from_request(request))
        try:
            response = get_response(request)
        finally:
            translation.deactivate()
        if response.get("Content-Type", "").startswith("text/html"):
            patch_vary_headers(response, ["Accept-Language"])
        return response

    return middleware


def speak(request: HttpRequest, language: str) -> None:
    """Answers in this language or, if it is blank, in the browser's, whatever a cookie says."""
    if not language:
        request.COOKIES.pop(settings.LANGUAGE_COOKIE_NAME, None)
    translation.activate(language or translation.get_language_from_request(request))


def remember(response: HttpResponse, language: str) -> None:
    """Has the pages that belong to no campaign, such as an error's, use this language too."""
    if language:
        response.set_cookie(settings.LANGUAGE_COOKIE_NAME, language, samesite="Lax")
    else:
        response.delete_cookie(settings.LANGUAGE_COOKIE_NAME, samesite="Lax")


def page_language_of(name: str) -> str:
    """Returns the code in `settings.LANGUAGES` for a language's code or name."""
    try:
        return name and translation.get_supported_language_variant(language_code(name))
    except LookupError:
        error = names.not_found("translation", name, dict(settings.LANGUAGES))
        error.field = "page_language"
        raise error from None


@cache_control(max_age=CATALOGUE_SECONDS)
@lane(Lane.ANNOTATORS)
def script_catalogue(request: HttpRequest, language: str) -> HttpResponse:
    speak(request, page_language_of(language))
    return JavaScriptCatalog(packages=["common"]).get(request)
