"""Giving a new file the owner and the permissions of the file that it will replace."""

import os
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path

ACL = "system.posix_acl_access"  # the extended attribute in which Linux keeps an access list


def copy_access(earlier: Path, draft: Path) -> None:
    """Copy who may use the file, as far as that is allowed. No group gains access by it."""
    with suppress(OSError):  # there is no earlier file, or the disk has no permissions
        has_its_group = _copy_owner(earlier, draft)
        shutil.copymode(earlier, draft)
        has_its_list = _copy_access_list(earlier, draft)
        if not (has_its_group and has_its_list):
            _treat_the_group_as_others(draft)


def _copy_owner(earlier: Path, draft: Path) -> bool:
    """Copy the group and the owner. Return whether the two files now have one group."""
    status = earlier.stat()
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(draft, -1, status.st_gid)  # only a member of the group may
            os.chown(draft, status.st_uid, -1)  # only root may
    return draft.stat().st_gid == status.st_gid


def _copy_access_list(earlier: Path, draft: Path) -> bool:
    """Copy the POSIX ACL, or the lack of one. Return whether the two files now agree.

    In a file with an ACL, the mode's bits for the group are the most that any entry may grant.
    Copied without the ACL, they would all be granted to the group.
    """
    wanted = _access_list(earlier)
    if sys.platform == "linux":
        with suppress(OSError):
            if wanted is None:
                os.removexattr(draft, ACL)  # which a new file inherits from its folder
            else:
                os.setxattr(draft, ACL, wanted)
    return _access_list(draft) == wanted


def _access_list(path: Path) -> bytes | None:
    if sys.platform == "linux":
        with suppress(OSError):  # it has none, or the disk has none
            return os.getxattr(path, ACL)
    return None


def _treat_the_group_as_others(path: Path) -> None:
    """Take from the file's group each permission that everyone else lacks."""
    mode = stat.S_IMODE(path.stat().st_mode)
    others_lack = ~mode & stat.S_IRWXO
    group_loses = others_lack << 3  # the group's three bits stand just above those of the others
    path.chmod(mode & ~group_loses)
