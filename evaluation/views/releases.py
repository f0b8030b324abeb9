from django.http import StreamingHttpResponse

from accounts.access import SignedInRequest, requires
from accounts.models import Role
from common.lanes import Lane, lane
from common.web import attachment
from corpus.models import Dataset
from evaluation.releases.exporting import ReleaseExport
from evaluation.scores.scopes import Choices
from picturable.formats.zips import stream_zip


@requires(Role.RESEARCHER)
@lane(Lane.FILES)
def download_release(request: SignedInRequest, name: str) -> StreamingHttpResponse:
    choices, with_pictures = Choices.among(request.GET), "addresses" not in request.GET
    release = ReleaseExport(Dataset.named(name), choices, with_pictures=with_pictures)
    release.score_by_worker()
    return attachment(stream_zip(release.files()), f"{name}.zip", "application/zip")
