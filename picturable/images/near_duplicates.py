"""Near-duplicate pictures, by a perceptual hash: the signs of a picture's lowest frequencies."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

SIDE, FREQUENCIES = 64, 16
# A hash has 256 bits. Scaling and recompressing a picture change a few of them, and unrelated
# pictures differ in about half.
MAX_DIFFERENT_BITS = 48
ROWS_PER_BATCH = 256


def perceptual_hash(picture: Image.Image) -> str:
    from scipy.fft import dctn

    grey = np.asarray(picture.convert("L").resize((SIDE, SIDE), Image.Resampling.LANCZOS), float)
    spectrum = dctn(grey)[:FREQUENCIES, :FREQUENCIES]
    return np.packbits(spectrum > np.median(spectrum)).tobytes().hex()


def distance(one: str, other: str) -> int:
    return (int(one, 16) ^ int(other, 16)).bit_count()


def groups_of(hashes: Sequence[str]) -> list[int]:
    """Returns a group number for each hash.

    Hashes share a group if they are near each other, directly or through a chain of near hashes.
    """
    from scipy.cluster.hierarchy import DisjointSet

    distinct = {digest: number for number, digest in enumerate(dict.fromkeys(hashes))}
    words = np.frombuffer(bytes.fromhex("".join(distinct)), np.uint64)
    columns = words.reshape(-1, FREQUENCIES**2 // 64).T.copy()
    groups = DisjointSet(distinct.values())
    for start in range(0, len(distinct), ROWS_PER_BATCH):
        end = start + ROWS_PER_BATCH
        distances = sum(
            np.bitwise_count(column[start:end, None] ^ column[:end]).astype(np.uint16)
            for column in columns
        )
        for row, other in np.argwhere(distances <= MAX_DIFFERENT_BITS).tolist():
            groups.merge(start + row, other)
    return [groups[distinct[digest]] for digest in hashes]
