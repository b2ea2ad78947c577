"""A value as it is at one moment, ready for another process."""

import pickle
from io import BufferedRWPair


class Pickled:
    """Pickle hands over large arrays and bytes whole, so this copies none of them.

    >>> Pickled([bytes(5_000_000), "x" * 1_000_000]).size // 1000
    6000
    """

    def __init__(self, value: object) -> None:
        self._pieces: list[memoryview] = []
        self.size = 0
        pickle.dump(value, self, protocol=5)

    def write(self, piece: bytes | pickle.PickleBuffer) -> None:
        flat = pickle.PickleBuffer(piece).raw()
        self._pieces.append(flat)
        self.size += len(flat)

    def send(self, stream: BufferedRWPair) -> None:
        stream.writelines(self._pieces)
        stream.flush()
