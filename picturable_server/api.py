from django.http import HttpRequest, HttpResponse
from django.utils.module_loading import import_string
from ninja import NinjaAPI
from ninja.errors import ValidationError

from accounts.access import BrowserAuth, TokenAuth
from common.middleware import refused
from picturable.errors import Refusal
from picturable.validation import requirement_of

api = NinjaAPI(
    title="Picturable",
    version="1",
    urls_namespace="api",
    description='Send `Authorization: Bearer TOKEN`. A refusal is a 4xx with `{"detail": reason}`, '
    'and with `"field"` if changing one field mends it.',
    auth=[TokenAuth(), BrowserAuth()],
)
ROUTERS = [
    import_string(f"{module}.router")
    for module in (
        "corpus.api",
        *("annotation.api.work", "annotation.api.practice", "annotation.api.campaigns"),
        *("tagging.api", "evaluation.api", "jobs.api"),
    )
]
for router in ROUTERS:
    api.add_router("", router)
# Django's resolver knows only the wrappers that Ninja puts around these functions.
API_VIEWS = {
    f"api:{operation.url_name}": operation.view_func
    for router in ROUTERS
    for path in router.path_operations.values()
    for operation in path.operations
}


@api.exception_handler(Refusal)
def _refuse(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    return refused(request, refusal)


@api.exception_handler(ValidationError)
def _refuse_malformed(request: HttpRequest, error: ValidationError) -> HttpResponse:
    problem = error.errors[0]
    place = ".".join(map(str, problem["loc"][1:])).removeprefix("body.")
    return _refuse(request, Refusal(f"{place} {requirement_of(problem)}."))
