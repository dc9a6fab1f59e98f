"""One page of a long list."""

from dataclasses import dataclass

PAGE_ROWS = 50


@dataclass(frozen=True)
class Paging:
    total: int
    asked: int = 1
    size: int = PAGE_ROWS

    @property
    def last(self) -> int:
        return max(1, -(-self.total // self.size))

    @property
    def number(self) -> int:
        return min(max(1, self.asked), self.last)

    @property
    def rows(self) -> slice:
        return slice((self.number - 1) * self.size, min(self.number * self.size, self.total))
