from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import SignedInRequest, check_role, requires
from accounts.models import Role
from common.forms import post_data
from knowledge import builds
from knowledge import stored as stored_knowledge
from knowledge.forms import KnowledgeForm
from knowledge.models import Knowledge
from picturable.formats.lines import DEFAULT_ENCODING


@requires(Role.RESEARCHER)
def knowledge_page(request: SignedInRequest) -> HttpResponse:
    form = KnowledgeForm(post_data(request), request.FILES or None)
    if form.is_bound:
        check_role(request.user, Role.ADMIN)
    if form.is_valid():
        cleaned = form.cleaned_data
        file, address = cleaned["file"], cleaned["address"]
        source = builds.from_upload(file) if file else builds.from_address(address)
        builds.start_build([cleaned["kind"]], [source], cleaned["encoding"], owner=request.user)
        return redirect("knowledge")
    added = list(Knowledge.objects.select_related("job"))
    context = {
        "form": form,
        "added": added,
        "defaults": {kind.name: Knowledge.default(kind) for kind in Knowledge.Kind},
        "is_live": any(knowledge.job and knowledge.job.is_active for knowledge in added),
    }
    return render(request, "knowledge/knowledge.html", context)


@require_POST
@requires(Role.ADMIN)
def add_wikipedia(request: SignedInRequest) -> HttpResponse:
    dump = builds.from_wikimedia(builds.DEFAULT_WIKI)
    builds.start_build(builds.WIKIPEDIA_KINDS, [dump], DEFAULT_ENCODING, owner=request.user)
    return redirect("knowledge")


@require_POST
@requires(Role.ADMIN)
def add_flickr(request: SignedInRequest) -> HttpResponse:
    builds.start_build([Knowledge.Kind.RELATED_TAGS], [], DEFAULT_ENCODING, owner=request.user)
    return redirect("knowledge")


@require_POST
@requires(Role.ADMIN)
def delete_knowledge(request: SignedInRequest, pk: int) -> HttpResponse:
    source = get_object_or_404(Knowledge, pk=pk)
    stored_knowledge.delete(source)
    messages.success(request, f"Deleted {source}.")
    return redirect("knowledge")
