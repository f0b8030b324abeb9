from django.contrib import auth, messages
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from accounts import credentials, people, throttling
from accounts.access import SignedInRequest, requires
from accounts.forms import PersonForm, SignInForm, TokenForm, password_form
from accounts.models import ACCOUNT_ROLES, OneTimeLink, Role, User
from accounts.resending import secret_of_form
from common.deletions import conflict_if_deleted
from common.forms import post_data, refusals_shown_on
from common.lanes import Lane, lane
from common.paging import page_of
from common.web import public_address

PEOPLE_PER_PAGE = 50

sign_in = lane(Lane.ANNOTATORS)(
    LoginView.as_view(template_name="accounts/sign_in.html", form_class=SignInForm)
)


@require_GET
@lane(Lane.ANNOTATORS)
def sign_in_by_link(request: HttpRequest, secret: str) -> HttpResponse:
    link = credentials.live_link(secret, OneTimeLink.Purpose.SIGN_IN)
    credentials.use_up(link)
    auth.login(request, link.user)
    return redirect("home")


@never_cache
@lane(Lane.ANNOTATORS)
def come_back_by_link(request: HttpRequest, secret: str) -> HttpResponse:
    """Signs a person in through a link that was sent to them.

    Only a POST uses up the link, because mail and chat programs open links to preview them.
    """
    link = credentials.live_link(secret, OneTimeLink.Purpose.COME_BACK)
    if request.method != "POST":
        return render(request, "accounts/come_back.html")
    credentials.use_up(link)
    auth.login(request, link.user)
    return redirect("home")


@never_cache
@lane(Lane.ANNOTATORS)
def choose_password_by_link(request: HttpRequest, secret: str) -> HttpResponse:
    link = credentials.live_link(secret, OneTimeLink.Purpose.CHOOSE_PASSWORD)
    form = password_form(link.user, post_data(request), ask_for_old=False)
    if form.is_valid():
        with transaction.atomic():
            credentials.use_up(link)
            throttling.forgive(link.user.username)
            auth.login(request, form.save())
        return redirect("home")
    return render(request, "accounts/choose_password.html", {"form": form, "person": link.user})


@never_cache
@requires(Role.ANNOTATOR)
@lane(Lane.ANNOTATORS)
def account(request: SignedInRequest) -> HttpResponse:
    user = request.user
    wants_token = "label" in request.POST
    tokens = TokenForm(request.POST if wants_token else None)
    password = password_form(
        user, None if wants_token else post_data(request), ask_for_old=user.has_usable_password()
    )
    if password.is_valid():
        auth.update_session_auth_hash(request, password.save())
        messages.success(request, _("Your password is set."))
        return redirect("account")
    new_token = None
    if tokens.is_valid():
        with conflict_if_deleted(user), secret_of_form(request) as secret:
            new_token = credentials.issue_token(user, tokens.cleaned_data["label"], secret)
        tokens = TokenForm()
    context = {"password_form": password, "token_form": tokens, "new_token": new_token}
    return render(request, "accounts/account.html", context)


@require_POST
@requires(Role.ANNOTATOR)
def revoke_token(request: SignedInRequest, pk: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=pk).delete()
    messages.success(request, _("The token no longer works."))
    return redirect("account")


@requires(Role.ADMIN)
def people_list(request: SignedInRequest) -> HttpResponse:
    form = PersonForm(post_data(request))
    if form.is_valid():
        name, role = form.cleaned_data["name"], form.cleaned_data["role"]
        with refusals_shown_on(form), secret_of_form(request) as secret:
            person = people.add_user(name, role) if secret.is_new else people.find_user(name)
            return _password_link_page(request, person, secret)
    accounts = User.objects.filter(role__in=ACCOUNT_ROLES).annotate(token_count=Count("tokens"))
    page = page_of(request, accounts.order_by("username"), PEOPLE_PER_PAGE)
    context = {"form": form, "page": page, "roles": ACCOUNT_ROLES}
    return render(request, "accounts/people.html", context)


@require_POST
@requires(Role.ADMIN)
def renew_password_link(request: SignedInRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    with conflict_if_deleted(person), secret_of_form(request) as secret:
        return _password_link_page(request, person, secret)


def _password_link_page(
    request: HttpRequest, person: User, secret: credentials.Secret
) -> HttpResponse:
    path = credentials.issue_link(person, OneTimeLink.Purpose.CHOOSE_PASSWORD, secret)
    context = {"person": person, "link": public_address(request, path)}
    return render(request, "accounts/password_link.html", context)


@require_POST
@requires(Role.ADMIN)
def change_role(request: SignedInRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    people.change_role(person, request.POST.get("role", ""))
    messages.success(request, f"{person} now has the {person.role} role.")
    return redirect("home" if person == request.user else "people")


@require_POST
@requires(Role.ADMIN)
def revoke_tokens(request: SignedInRequest, pk: int) -> HttpResponse:
    messages.success(request, credentials.revoke_tokens(get_object_or_404(User, pk=pk)))
    return redirect("people")


@require_POST
@requires(Role.ADMIN)
def remove_person(request: SignedInRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    people.remove_user(person)
    messages.success(request, f"Removed {person}. Their tags stay, without their name.")
    return redirect("people")
