"""Disks that are not like ours, through stand-ins."""

import os
import struct
import sys
from itertools import count, repeat
from pathlib import Path

import pytest

import qttt
from qttt.files.access import ACL
from qttt.files.folder import NOTICE_NAME
from tests.helpers import DATA, contents, posix


class Renumbered:
    """A file's status with another `st_ino`."""

    def __init__(self, status, number):
        self._status = status
        self.st_ino = number

    def __getattr__(self, name):
        return getattr(self._status, name)


@pytest.fixture(params=["all 0, as on WebDAV", "drifting, as on a VirtualBox share"])
def odd_disk(request, monkeypatch):
    numbers = count(1) if "drifting" in request.param else repeat(0)

    def renumbered(real):
        return lambda *args, **options: Renumbered(real(*args, **options), next(numbers))

    monkeypatch.setattr(os, "stat", renumbered(os.stat))
    monkeypatch.setattr(os, "fstat", renumbered(os.fstat))
    monkeypatch.setattr("qttt.files.folder.PATIENCE", 0.2)


def test_the_main_job_works_where_file_numbers_mean_nothing(cli, tmp_path, odd_disk):
    results = [cli("generate", "--episodes", "50"), cli("generate"), cli("verify")]
    assert contents(tmp_path) == contents(DATA)
    results += [cli("export", "moves", "--out", "moves.csv") for _ in range(2)]
    assert [(result.status, result.err) for result in results] == [(0, "")] * 5


def test_there_one_file_is_still_known_under_two_names(cli, tables, odd_disk):
    Path("sub").mkdir()
    assert cli("export", "json", "--out", "sub/../q-table-x.csv", "--force").refused("a source")
    assert cli("generate", "--curve", "c.csv", "--curve", "sub/../c.csv").refused("one file")


def hold_before_deleting(monkeypatch, is_held):
    real = Path.unlink

    def unlink(path, **options):
        if path.suffix != ".lock" and is_held(path):
            raise PermissionError(13, "The file is in use")
        real(path, **options)

    monkeypatch.setattr(Path, "unlink", unlink)


def test_a_scanner_that_holds_each_new_file_for_a_moment_does_no_harm(cli, tables, monkeypatch):
    tries = count()
    hold_before_deleting(monkeypatch, lambda path: next(tries) % 2 == 0)
    monkeypatch.setattr("qttt.files.safe.QUIET_WAIT", 30)  # however slow the machine
    result = cli("generate")
    assert (result.status, result.err) == (0, "") and contents(tables) == contents(DATA)


def test_a_notice_that_cannot_be_deleted_is_named(cli, monkeypatch):
    hold_before_deleting(monkeypatch, lambda path: path.name == NOTICE_NAME)
    assert cli("generate").refused(NOTICE_NAME, "in use", "are whole", status=1)


def access_list(*, for_user_1234):
    """An ACL as Linux stores it: a version, and then entries of a tag, permissions and an id."""
    no_id = 0xFFFFFFFF
    owner, user, group, mask, others = 1, 2, 4, 16, 32
    entries = [(owner, 6, no_id), (user, for_user_1234, 1234), (group, 0, no_id)]
    entries += [(mask, 6, no_id), (others, 0, no_id)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)


def refuse(*_):
    raise PermissionError(1, "Operation not permitted")


if sys.platform == "linux":

    def test_a_replaced_file_keeps_its_access_list_or_its_lack_of_one(tables, poor):
        os.setxattr(tables / "q-table-x.csv", ACL, access_list(for_user_1234=6))
        os.setxattr(tables, "system.posix_acl_default", access_list(for_user_1234=4))
        qttt.save(poor, tables)
        assert os.getxattr(tables / "q-table-x.csv", ACL) == access_list(for_user_1234=6)
        assert ACL not in os.listxattr(tables / "q-table-o.csv")

    def test_where_the_list_cannot_be_kept_the_group_gains_nothing(tables, poor, monkeypatch):
        os.setxattr(tables / "q-table-x.csv", ACL, access_list(for_user_1234=6))
        monkeypatch.setattr(os, "setxattr", refuse)
        qttt.save(poor, tables)
        assert (tables / "q-table-x.csv").stat().st_mode & 0o777 == 0o600


@posix
def test_nor_does_our_group_gain_what_another_group_had(tables, poor, monkeypatch):
    others = {4321} if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    group = max(others) if others else pytest.skip("this user has only one group")
    os.chown(tables / "q-table-x.csv", -1, group)
    (tables / "q-table-x.csv").chmod(0o664)
    monkeypatch.setattr(os, "chown", refuse)
    qttt.save(poor, tables)
    assert (tables / "q-table-x.csv").stat().st_mode & 0o777 == 0o644
