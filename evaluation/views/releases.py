from django.http import StreamingHttpResponse

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.web import attachment
from corpus.models import Dataset
from evaluation.releases.exporting import Export
from picturable.formats.zips import stream_zip


@requires(Role.RESEARCHER)
def download_release(request: SignedInRequest, name: str) -> StreamingHttpResponse:
    gold, split = request.GET.get("gold"), request.GET.get("split")
    release = Export(Dataset.named(name), gold, split, with_pictures="addresses" not in request.GET)
    release.score_by_worker()
    return attachment(stream_zip(release.files()), f"{name}.zip", "application/zip")
