"""Authentication and role checks for pages and API routes."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.utils import translation
from django.utils.translation import gettext as _
from ninja.security import HttpBearer, SessionAuth

from accounts.credentials import owner_of_token
from accounts.models import Role, User
from picturable.errors import Forbidden

View = Callable[..., HttpResponseBase]


class SignedInRequest(HttpRequest):
    user: User


def requires(role: Role) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not isinstance(request.user, User):
                return redirect_to_login(request.get_full_path())
            check_role(request.user, role)
            if role in (Role.RESEARCHER, Role.ADMIN):
                # These pages are not translated, and Django's own messages would stand out.
                translation.deactivate()
            return view(request, *args, **kwargs)

        return guarded

    return decorate


def check_role(user: User, role: Role) -> None:
    if not user.has_role(role):
        message = _("This needs the %(needed)s role, and you have the %(own)s role.")
        raise Forbidden(message % {"needed": role.label, "own": Role(user.role).label})


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        user = owner_of_token(token)
        if user:
            request.user = user
        return user


class BrowserAuth(SessionAuth):
    def __call__(self, request: HttpRequest) -> Any:
        # Without this check, a script with a wrong token would get an error about a missing CSRF
        # cookie.
        if "Authorization" in request.headers or not request.user.is_authenticated:
            return None
        return super().__call__(request)
