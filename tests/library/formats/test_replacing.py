"""A file stays its owner's, and nothing of Picturable's is more readable than its picture."""

import os
import signal
import struct
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from picturable.errors import Refusal
from picturable.formats.photos.replacing import ACCESS_LIST, Rewrite
from tests.helpers import require
from tests.photos import contents_of, jpeg, undo, write, write_files, xmp

OWNER, MEMBER, FAMILY, OWN_GROUP = 61001, 61002, 61003, 61004


def access_of(path):
    status = path.stat()
    return status.st_uid, status.st_gid, status.st_mode & 0o777


def access_list(user):
    """Lets one more user read, and not the file's group."""
    rows = [(1, 6, -1), (2, 4, user), (4, 0, -1), (0x10, 4, -1), (0x20, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *row) for row in rows)


@pytest.fixture
def family_folder():
    """Other users cannot reach pytest's own folders."""
    require(os.geteuid() == 0, "the right to act as other users")
    with tempfile.TemporaryDirectory() as name:
        folder = write_files(Path(name), {"a.jpg": b"old"})
        folder.chmod(0o777)
        os.chown(folder / "a.jpg", OWNER, FAMILY)
        (folder / "a.jpg").chmod(0o664)
        yield folder


@contextmanager
def acting_as(user, *groups):
    earlier = os.getgroups()
    os.setgroups(groups)
    os.setegid(OWN_GROUP)
    os.seteuid(user)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(0)
        os.setgroups(earlier)


def carry_out(*fields, **options):
    rewrite = Rewrite(*fields, **options)
    rewrite.check()
    rewrite.apply()


@pytest.mark.parametrize(("mode", "of_sidecar"), [(0o600, 0o600), (0o750, 0o640), (0o444, 0o644)])
def test_a_new_sidecar_is_as_readable_as_its_picture(tmp_path, mode, of_sidecar):
    (write_files(tmp_path, {"a.jpg": jpeg()}) / "a.jpg").chmod(mode)
    write(tmp_path, "reed")
    assert access_of(tmp_path / "a.jpg.xmp")[2] == of_sidecar
    (tmp_path / "a.jpg").chmod(0o600)
    write(tmp_path, "reed")
    assert access_of(tmp_path / "a.jpg.xmp")[2] == 0o600


def test_another_programs_sidecar_does_not_show_a_private_pictures_keywords(tmp_path):
    write_files(tmp_path, {"a.jpg": jpeg(), "a.xmp": xmp(), "b.jpg": jpeg(), "b.xmp": xmp()})
    for name, mode in {"a.jpg": 0o640, "a.xmp": 0o666, "b.jpg": 0o444, "b.xmp": 0o664}.items():
        (tmp_path / name).chmod(mode)
    write(tmp_path, "reed")
    assert [access_of(tmp_path / name)[2] for name in ("a.xmp", "b.xmp")] == [0o660, 0o664]


def test_a_sidecar_is_as_private_as_the_shared_one_that_it_repeats(tmp_path):
    write_files(tmp_path, {"a.jpg": jpeg(), "a.png": jpeg(), "a.xmp": xmp()})
    (tmp_path / "a.xmp").chmod(0o600)
    write(tmp_path, "reed")
    assert access_of(tmp_path / "a.jpg.xmp")[2] == 0o600


def test_our_sidecar_keeps_its_labels(tmp_path):
    write(write_files(tmp_path, {"a.jpg": jpeg()}), "reed")
    os.setxattr(tmp_path / "a.jpg.xmp", "user.xdg.tags", b"red")
    write(tmp_path, "heron")
    assert os.getxattr(tmp_path / "a.jpg.xmp", "user.xdg.tags") == b"red"


def test_a_link_does_not_bring_a_private_folders_metadata_out(tmp_path):
    write_files(tmp_path, {"private/a.jpg": jpeg()})
    (tmp_path / "private").chmod(0o700)
    (folder := tmp_path / "public").mkdir()
    (folder / "a.jpg").symlink_to(tmp_path / "private/a.jpg")
    write(folder, "reed")
    assert access_of(folder / "a.jpg.xmp")[2] == 0o600


def test_a_sidecar_has_its_pictures_access_list_and_not_the_folders(tmp_path):
    write_files(tmp_path, {"a.jpg": jpeg(), "b.jpg": jpeg()})
    os.setxattr(tmp_path / "a.jpg", ACCESS_LIST, access_list(OWNER))
    os.setxattr(tmp_path, "system.posix_acl_default", access_list(MEMBER))
    write(tmp_path, "reed")
    assert os.getxattr(tmp_path / "a.jpg.xmp", ACCESS_LIST) == access_list(OWNER)
    assert ACCESS_LIST not in os.listxattr(tmp_path / "b.jpg.xmp")


def test_a_picture_keeps_its_date_mode_and_labels(tmp_path):
    path = write_files(tmp_path, {"a.jpg": jpeg()}) / "a.jpg"
    path.chmod(0o640)
    os.setxattr(path, "user.xdg.tags", b"red")
    os.utime(path, ns=(0, 1234567890_123456789))
    for change in (lambda: write(tmp_path, "reed", embeds=True), lambda: undo(tmp_path)):
        before = path.read_bytes()
        change()
        assert path.read_bytes() != before
        assert (path.stat().st_mtime_ns, access_of(path)[2]) == (1234567890_123456789, 0o640)
        assert os.getxattr(path, "user.xdg.tags") == b"red"


@pytest.mark.parametrize(("name", "embeds"), [("a.jpg", True), ("a.xmp", True), ("a.xmp", False)])
def test_hard_links_are_not_parted(tmp_path, name, embeds):
    write_files(tmp_path, {"a.jpg": jpeg(), "a.xmp": xmp()})
    (tmp_path / "backup").hardlink_to(tmp_path / name)
    before = contents_of(tmp_path)
    [failure] = write(tmp_path, "reed", embeds=embeds)
    assert f"{name} has other hard links" in failure
    assert contents_of(tmp_path) == before


@pytest.mark.parametrize("user", [0, OWNER])
def test_the_owner_and_group_stay(family_folder, user):
    path = family_folder / "a.jpg"
    with acting_as(user, FAMILY):
        carry_out(path, b"old", b"new")
        carry_out(family_folder / "a.jpg.xmp", None, b"new", [path], is_ours=True)
    assert access_of(path) == access_of(family_folder / "a.jpg.xmp") == (OWNER, FAMILY, 0o664)
    assert path.read_bytes() == b"new"


@pytest.mark.parametrize(
    ("user", "groups", "cause"),
    [(MEMBER, [FAMILY], "belongs to another user"), (OWNER, [], "change the owner or group")],
)
def test_a_file_whose_owners_cannot_be_kept_is_left(family_folder, user, groups, cause):
    with acting_as(user, *groups), pytest.raises(Refusal, match=cause):
        carry_out(family_folder / "a.jpg", b"old", b"new")
    assert contents_of(family_folder) == {"a.jpg": b"old"}


@pytest.mark.parametrize(
    ("user", "groups", "expected"),
    [(MEMBER, [FAMILY], (MEMBER, FAMILY, 0o660)), (OWNER, [], (OWNER, OWN_GROUP, 0o600))],
)
def test_no_other_group_can_read_a_sidecar(family_folder, user, groups, expected):
    (family_folder / "a.jpg").chmod(0o660)
    with acting_as(user, *groups):
        carry_out(
            family_folder / "a.jpg.xmp", None, b"new", [family_folder / "a.jpg"], is_ours=True
        )
    assert access_of(family_folder / "a.jpg.xmp") == expected


@pytest.mark.parametrize("old", [None, b"earlier"])
@pytest.mark.parametrize("new", [None, b"new"])
def test_another_programs_change_is_not_overwritten(tmp_path, old, new):
    path = write_files(tmp_path, {"a.xmp": b"theirs"}) / "a.xmp"
    with pytest.raises(Refusal, match="Another program changed"):
        carry_out(path, old, new)
    assert contents_of(tmp_path) == {"a.xmp": b"theirs"}


@pytest.mark.parametrize("has_nameless_files", [True, False])
def test_a_kill_in_mid_write_leaves_the_file_whole_and_nothing_readable(
    tmp_path, has_nameless_files
):
    # The system ends the process as soon as a file passes the limit.
    script = f"""
import os, resource, signal, pathlib
from picturable.formats.photos.replacing import Rewrite
if not {has_nameless_files}:
    del os.O_TMPFILE
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
Rewrite(pathlib.Path("a.bin"), b"old", b"new" * 50_000).apply()
"""
    write_files(tmp_path, {"a.bin": b"old", "b.jpg": jpeg()})
    killed = subprocess.run([sys.executable, "-c", script], cwd=tmp_path)
    assert killed.returncode == -signal.SIGXFSZ
    assert (tmp_path / "a.bin").read_bytes() == b"old"
    drafts = [access_of(path)[2] for path in tmp_path.glob(".*")]
    assert drafts == ([] if has_nameless_files else [0o600])
    write(tmp_path, "reed")
    assert not list(tmp_path.glob(".*"))
