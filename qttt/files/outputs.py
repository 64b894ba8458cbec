"""The files that a run writes, and the one rule for replacing a file.

A file is replaced only if it is empty, or holds exactly what qttt last wrote under that name. All
else needs `force`, and a trained network is never replaced. The rule is checked before the run does
any work, and again when it is done.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from qttt.checks import named, switch
from qttt.errors import InputError, WriteError, warn
from qttt.files.digests import RECORD_NAME, Record, has_digest, read_record, write_record
from qttt.files.folder import replace_tables, table_paths, turns_in
from qttt.files.identity import real_path, same_file
from qttt.files.info import INFO_NAME, digests_of_tables
from qttt.files.kinds import holds_a_network
from qttt.files.locks import interrupts_deferred
from qttt.files.safe import (
    Drafts,
    drafting,
    explained,
    is_stdout,
    require_writable,
)


@dataclass(frozen=True)
class Outputs:
    """The files of one run. Make it with `checked`, and write them inside `writing`."""

    files: Sequence[Path]  # all but the tables; one may be stdout
    force: bool
    table_folder: Path | None  # where the two tables and their info file go, if the run has them

    @classmethod
    def checked(
        cls,
        files: Sequence[Path],
        force: bool,
        *,
        table_folder: Path | None = None,
        sources: Sequence[Path] = (),
    ) -> "Outputs":
        """The outputs, if all may be written. Not even `force` replaces one of the `sources`."""
        outputs = cls(files, switch("force", force), table_folder)
        paths = [*outputs._tables, *files]
        require_usable_places(paths, sources)
        taken = [path for path in paths if _has_content(path)]
        with turns_in(real_path(path).parent for path in taken):
            outputs._require_replaceable(taken)
        return outputs

    def writing(self) -> AbstractContextManager[Drafts]:
        """Drafts of the files. If the block ends well, they replace the files together."""
        return drafting(self._publish)

    @property
    def _tables(self) -> list[Path]:
        return table_paths(self.table_folder) if self.table_folder else []

    def _publish(self, drafts: Drafts) -> None:
        """Rename the drafts, while no other qttt writes in their folders."""
        new_digests = {path: drafts.digest_of(path) for path in drafts.paths}
        folders = [real_path(path).parent for path in drafts.paths]
        if self.table_folder:
            folders.append(self.table_folder)

        with turns_in(folders):
            self._require_replaceable(drafts.paths)  # someone may have edited one meanwhile
            with interrupts_deferred(), self._recording(new_digests, drafts):
                if self.table_folder:
                    replace_tables(self.table_folder, drafts)
                else:
                    drafts.rename_all()

    @contextmanager
    def _recording(self, new_digests: dict[Path, str], drafts: Drafts) -> Iterator[None]:
        """Keep the folders' records true before, during and after the renames in the block."""
        during = {path: [*self._known_digests(path), new] for path, new in new_digests.items()}
        before = {path: _recorded_digests(path) for path in new_digests}
        # The new info file vouches for the tables, so they leave the record.
        after = {path: [] if path in self._tables else [new] for path, new in new_digests.items()}

        _record(during)
        try:
            yield
        except WriteError:
            if not drafts.replaced:
                _record(before)
            raise
        failures = _record(after)
        for path in new_digests:
            failure = failures.get(real_path(path).parent)
            if failure and path not in self._tables:
                warn(f"{failure}; so replacing {path} will take {named('force', True)}")

    def _known_digests(self, path: Path) -> list[str]:
        """The digests of what qttt may have left under this name."""
        digests = _recorded_digests(path)
        if path in self._tables:
            vouched_for = digests_of_tables(path.with_name(INFO_NAME))
            if path.name in vouched_for:
                digests.append(vouched_for[path.name])
        return digests

    def _require_replaceable(self, paths: Sequence[Path]) -> None:
        for path in filter(_has_content, paths):
            with explained(path):
                if holds_a_network(path):
                    raise InputError(
                        f"{path} is a trained network, which qttt never replaces; "
                        "write to another file"
                    )
                cause = None if self.force else self._why_kept(path)
            if cause:
                raise InputError(
                    f"{path} {cause}; write to another place, or replace it with "
                    f"{named('force', True)}"
                )

    def _why_kept(self, path: Path) -> str | None:
        """Why a file that has content must not be replaced; None if it may be."""
        digests = self._known_digests(path)
        if digests and has_digest(path, digests):
            return None
        if path not in self._tables:
            if path.name in digests_of_tables(path.with_name(INFO_NAME)):
                return "belongs to the tables in its folder"
            record = real_path(path).with_name(RECORD_NAME)
            try:
                require_writable(record)
            except OSError as error:
                cause = f"its list of outputs, {record}, cannot be written ({error.strerror})"
                return f"is there already, and qttt cannot tell if it is its own, as {cause}"
        if digests:
            return "was changed since qttt wrote it"
        return "was not written by qttt, as far as it knows"


def require_usable_places(paths: Sequence[Path], sources: Sequence[Path] = ()) -> None:
    """Fail unless each path can be written, and is neither another of them nor a source."""
    for a, b in combinations(paths, 2):
        if same_file(a, b) or (is_stdout(a) and is_stdout(b)):
            raise InputError(f"{a} and {b} are one file, so one would overwrite the other")
    for path in paths:
        if any(os.path.lexists(source) and same_file(path, source) for source in sources):
            raise InputError(f"{path} is a source of this command; write to another file")
        if path.name == RECORD_NAME:
            raise InputError(f"{path} is where qttt lists its outputs; write to another file")
        with explained(path):
            require_writable(path)


def _has_content(path: Path) -> bool:
    with explained(path):
        return not is_stdout(path) and path.is_file() and path.stat().st_size > 0


def _recorded_digests(path: Path) -> list[str]:
    file = real_path(path)
    return read_record(file.parent).get(file.name, [])


def _record(digests_by_path: dict[Path, list[str]]) -> dict[Path, WriteError]:
    """Set these files' entries in the records of their folders. No digests means no entry.

    No run fails for the sake of a record. The errors are returned, by folder.
    """
    changes: dict[Path, Record] = {}  # by folder
    for path, digests in digests_by_path.items():
        file = real_path(path)
        changes.setdefault(file.parent, {})[file.name] = digests

    failures = {}
    for folder, changed in changes.items():
        record = read_record(folder)
        still_there = {name: record[name] for name in record if os.path.lexists(folder / name)}
        entries = still_there | changed
        try:
            write_record(folder, {name: digests for name, digests in entries.items() if digests})
        except WriteError as error:
            failures[folder] = error
    return failures
