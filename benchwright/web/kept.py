"""What takes long to work out, kept for the next page."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass
class _Slot(Generic[T]):
    stamp: object
    lock: threading.Lock = field(default_factory=threading.Lock)
    made: list[T] = field(default_factory=list)


class Kept(Generic[T]):
    """The few values that were last asked for. Whoever asks for one that is being made waits for it."""

    def __init__(self, most: int) -> None:
        self._most, self._lock = most, threading.Lock()
        self._slots: OrderedDict[Hashable, _Slot[T]] = OrderedDict()

    def get(self, name: Hashable, stamp: object, make: Callable[[], T]) -> T:
        """A value is made again when its stamp differs."""
        with self._lock:
            slot = self._slots.pop(name, None)
            self._slots[name] = slot = slot if slot and slot.stamp == stamp else _Slot(stamp)
            while len(self._slots) > self._most:
                self._slots.popitem(last=False)
        with slot.lock:
            if not slot.made:
                slot.made.append(make())
            return slot.made[0]
