"""Telling a collection that has moved from files that merely have the same names."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mirex_sim.formats.genres import listed_genre

Folder = tuple[str, ...]

_NEARLY_ALL = 0.9  # of the names are under a collection's root; a few may lie elsewhere


class Move(NamedTuple):
    """What is left of two paths without the end that they share: `ours` stands for `theirs`."""

    ours: Folder
    theirs: Folder

    @property
    def is_contradiction(self) -> bool:
        """False if one of the paths was only the end of the other."""
        return bool(self.ours and self.theirs)


def move_between(ours: Folder, theirs: Folder) -> Move:
    """The move that puts a file of one folder into the other."""
    while ours and theirs and ours[-1] == theirs[-1]:
        ours, theirs = ours[:-1], theirs[:-1]
    return Move(ours, theirs)


def accepted_moves(
    evidence: Counter[tuple[Folder, Folder]],
    our_folders: Sequence[Folder],
    their_folders: Sequence[Folder],
    established: Iterable[Move],
    *,
    moved: bool,
    serial: bool,
) -> set[Move]:
    """The moves to believe, given how many equal file names each pair of folders holds.

    Within folders that are known to correspond, no folder stands for another. Elsewhere, a move
    must explain most names of the smaller side, or take one whole tree to the other. `serial`
    says that the file names differ only in a number, as those of any two albums or data sets may.
    """
    support: Counter[Move] = Counter()
    with_subfolders = set()
    for (our_folder, their_folder), count in evidence.items():
        move = move_between(our_folder, their_folder)
        support[move] += count
        if move.ours != our_folder:
            with_subfolders.add(move)
    certain = {*established, *(move for move in support if not move.is_contradiction)}
    doubtful = [move for move in support.keys() - certain if not _changes_genre(move)]
    doubtful.sort(key=lambda move: (len(move.ours + move.theirs), move))
    if not (moved and doubtful):
        return certain

    ours, theirs = _Tree(our_folders), _Tree(their_folders)
    believed = set(certain)
    for move in filter(with_subfolders.__contains__, doubtful):
        if not _lies_within(move, believed):
            if ours.is_root(move.ours) and theirs.is_root(move.theirs):
                certain.add(move)
                believed.add(move)
            elif support[move] > 1 and not _names_other_folders(move, ours, theirs):
                believed.add(move)

    # File names alone say little. One side must be a single folder, and the other too, or else
    # several folders that were emptied into it.
    flat = [
        move
        for move in doubtful
        if move not in with_subfolders
        and (ours.is_root(move.ours) or theirs.is_root(move.theirs))
        and not _lies_within(move, believed)
        and not _names_other_folders(move, ours, theirs)
    ]
    whole = [move for move in flat if ours.is_root(move.ours) and theirs.is_root(move.theirs)]
    smaller = min(ours.size, theirs.size)
    if len(flat) > 1 or (whole and support[whole[0]] > 1):
        with_flat = believed.union(whole or flat)
        is_complete = sum(support[move] for move in with_flat) >= _NEARLY_ALL * smaller
        if not serial or (is_complete and not any(map(_names_a_genre, whole))):
            believed = with_flat
    return believed if 2 * sum(support[move] for move in believed) > smaller else certain


class _Tree:
    """The folders of one side's names."""

    def __init__(self, folders: Sequence[Folder]) -> None:
        self.size = len(folders)
        self._below: Counter[Folder] = Counter()
        for folder, count in Counter(folders).items():
            for depth in range(1, len(folder) + 1):
                self._below[folder[:depth]] += count
        self.branches = {folder[-1] for folder in self._below if not self.is_root(folder)}

    def is_root(self, folder: Folder) -> bool:
        return self._below[folder] >= _NEARLY_ALL * self.size


def _lies_within(move: Move, others: set[Move]) -> bool:
    return any(
        (move.ours[:our_depth], move.theirs[:their_depth]) in others
        for our_depth in range(len(move.ours) + 1)
        for their_depth in range(len(move.theirs) + 1)
    )


def _changes_genre(move: Move) -> bool:
    """Nobody moves `rock` to `jazz`, though the names alone would look the same."""
    genres = {listed_genre(move.ours[-1]), listed_genre(move.theirs[-1])}
    return None not in genres and len(genres) == 2


def _names_a_genre(move: Move) -> bool:
    """The sibling of `rock` is another genre, also if no list has it."""
    return bool(listed_genre(move.ours[-1]) or listed_genre(move.theirs[-1]))


def _names_other_folders(move: Move, ours: _Tree, theirs: _Tree) -> bool:
    """Our `live` is not their `studio` if they have a `live` too."""
    return move.ours[-1] in theirs.branches or move.theirs[-1] in ours.branches
