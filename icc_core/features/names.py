"""Propose groups from sample names such as M01_2, rep1-liver or P07_rescan."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from icc_core.features.sheet import without_file_parts
from icc_core.tables.roles.words import label_key
from icc_core.tables.roles.words_of_features import NUMBERED_SCAN

Split = tuple[str, str]  # a group and a replicate's label

_NEARLY_ALL = 0.8
_FEW_LABELS, _USES_OF_A_LABEL = 6, 5
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_EDGES = " _.-:/~()"
_MARKED = re.compile(
    r"(?<![a-z])(?:(?:replicate|repeat|(?:tech|bio)?rep|run|scan|reader|rater|observer|obs|trial)"
    r"[ _.-]?(?:\d+|[a-z](?![a-z]))|(?:re-?)?(?:test|scan)(?![a-z])|(?<=[ _.-])r\d+(?![ _.-]?\d))",
    re.IGNORECASE,
)


def split_names(samples: Sequence[str]) -> list[Split] | None:
    """Each sample's group and replicate. One that does not follow the pattern has an empty group.

    >>> split_names(["M1_a", "M1_b", "M2_a", "M2_b", "Notes"])
    [('M1', 'a'), ('M1', 'b'), ('M2', 'a'), ('M2', 'b'), ('', '')]
    >>> split_names(["S1", "S2", "S3", "S4"]) is None
    True
    """
    for splits in _candidates([without_file_parts(name) for name in samples]):
        spelling: dict[str, str] = {}
        splits = [(spelling.setdefault(label_key(group), group), label.casefold()) for group, label in splits]
        splits = _without_strangers(splits)
        sizes = Counter(group for group, _ in splits if group)
        replicated = [size for size in sizes.values() if size > 1]
        if len(replicated) > 1 and 2 * sum(replicated) > len(samples):
            return splits
    return None


def look_like_replicates(names: Sequence[str]) -> bool:
    """Whether nearly all split into groups with the same few counters, as families of features do not.

    >>> look_like_replicates(["glcm_Mean", "glcm_Range", "shape_Mean", "shape_Range"])
    False
    """
    splits = [(group, label) for group, label in split_names(names) or () if group]
    labels = {label for _, label in splits}
    are_counters = all(map(is_replicate_label, labels))
    are_few = len(labels) <= max(len(splits) / _USES_OF_A_LABEL, _FEW_LABELS)
    return len(splits) > _NEARLY_ALL * len(names) and are_counters and are_few


def is_replicate_label(label: str) -> bool:
    """A number, a letter, or a word such as "rescan"."""
    return bool(re.search(r"\d|^.$", label) or _MARKED.fullmatch(label))


def _candidates(names: list[str]) -> Iterator[list[Split]]:
    """First by a word for a replicate, wherever it stands. Then by cutting ever more from the end."""
    marks = [[None, *_MARKED.finditer(name)][-1] for name in names]
    for keep_rest in (True, False):
        yield [
            (_joined(name[: mark.start()], name[mark.end() :] if keep_rest else ""), mark[0])
            if mark
            else ("", "")
            for name, mark in zip(_without_shared_ending(names, marks), marks, strict=True)
        ]
    for tokens in range(1, 7):
        splits = _with_scan_word([_cut(name, tokens) for name in names])
        # R and spreadsheets leave the first of A, A.1 and A.2 unnumbered.
        stems = {group for group, _ in splits}
        yield [(name, "0") if name in stems else split for name, split in zip(names, splits, strict=True)]


def _with_scan_word(splits: list[Split]) -> list[Split]:
    """In P7_CT1 and P7_CT2 the word belongs to the number, if no group ends in another."""
    moved = [_cut(group, 1) for group, _ in splits]
    endings = Counter(word.casefold() for rest, word in moved if rest)
    word = max(endings, key=endings.__getitem__, default="")
    if word not in NUMBERED_SCAN or endings[word] < _NEARLY_ALL * len(splits):
        return splits
    return [
        (rest, last + label) if last.casefold() == word else (group, label)
        for (rest, last), (group, label) in zip(moved, splits, strict=True)
    ]


def _without_shared_ending(names: list[str], marks: Sequence[re.Match[str] | None]) -> list[str]:
    endings = {name[mark.end() :] for name, mark in zip(names, marks, strict=True) if mark}
    if len(endings) > 1:
        return names
    return [name[: mark.end()] if mark else name for name, mark in zip(names, marks, strict=True)]


def _joined(before: str, after: str) -> str:
    return "_".join(filter(None, [before.strip(_EDGES), after.strip(_EDGES)]))


def _cut(name: str, tokens: int) -> Split:
    starts = [token.start() for token in _TOKEN.finditer(name)]
    at = starts[-tokens] if len(starts) >= tokens else 0
    return name[:at].strip(_EDGES), name[at:].strip(_EDGES)


def _without_strangers(splits: list[Split]) -> list[Split]:
    """A stray column such as "gc_content" splits too, but into a label that no true group has."""
    labels = defaultdict(list)
    for group, label in splits:
        labels[group].append(label)
    labels.pop("", None)
    users = Counter(label for used in labels.values() for label in set(used))
    kept = {
        group
        for group, used in labels.items()
        if any(users[label] > 1 or (len(used) > 1 and re.search(r"\d", label)) for label in used)
    }
    return [split if split[0] in kept else ("", "") for split in splits]
