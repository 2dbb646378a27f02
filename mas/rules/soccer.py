"""Soccer for two on a grid. Node 0 is C, who attacks the left goal; node 1 is P."""

from typing import Annotated, Literal, NamedTuple

from mas.rules.games import Move, Relabelling, StateGame
from mas.rules.parameters import Count, Limits, one_of

UP, DOWN, LEFT, RIGHT, STAY = range(5)
STEPS = ((0, -1), (0, 1), (-1, 0), (1, 0), (0, 0))
Square = tuple[int, int]


class Position(NamedTuple):
    squares: tuple[Square, Square]
    """(x, y) of C, then of P, counted from the top left."""
    holder: int


class Soccer(StateGame, kind="soccer"):
    """Both players choose at once, and their moves are made in random order (Yamada and Nishiyama; Littman 1994)."""

    chances = 2

    rules: Annotated[Literal["yamada", "littman"], one_of("yamada", "littman")] = "yamada"
    width: Annotated[int, Limits(at_least=4, at_most=20)] = 5
    height: Annotated[int, Limits(at_least=2, at_most=20)] = 4
    draw_after: Count | None = None
    """The steps after which a game is a draw. By default 30 under yamada, and never under littman."""

    def action_names(self) -> tuple[str, ...]:
        return ("up", "down", "left", "right", "stay")

    def layout(self) -> str:
        return f"a field {self.width} wide and {self.height} high"

    def aim(self) -> str:
        """For a person who plays P."""
        if self.rules == "littman":
            return "Carry the ball off the field into the goal on the right."
        return "Carry the ball onto a square in front of the goal on the right."

    def step_limit(self) -> int | None:
        return self.draw_after or (30 if self.rules == "yamada" else None)

    def evaluation_draw_chance(self) -> float:
        return 0.1 if self.rules == "littman" else 0.0

    def goal_rows(self) -> range:
        return range((self.height - 1) // 2, self.height // 2 + 1)

    def number(self, position: Position) -> int:
        (cx, cy), (px, py) = position.squares
        size = self.width * self.height
        return size * size * (position.holder == 0) + size * (self.width * py + px) + self.width * cy + cx

    def position(self, state: int) -> Position:
        size, width = self.width * self.height, self.width
        c, p = state % size, state // size % size
        return Position(((c % width, c // width), (p % width, p // width)), 1 - state // size**2)

    def positions(self) -> list[Position]:
        return [self.position(state) for state in range(2 * (self.width * self.height) ** 2)]

    def state_names(self) -> list[str]:
        return [f"C{cx},{cy} P{px},{py} ball {'CP'[holder]}" for ((cx, cy), (px, py)), holder in self.positions()]

    def start(self, chance: int) -> int:
        rows = self.goal_rows()
        return self.number(Position(((self.width - 2, rows[0]), (1, rows[-1])), holder=chance))

    def move(self, state: int, first: int, second: int, chance: int) -> Move:
        before, holder = self.position(state)
        squares, littman = list(before), self.rules == "littman"
        for player in (chance, 1 - chance):
            dx, dy = STEPS[(first, second)[player]]
            x, y = squares[player][0] + dx, squares[player][1] + dy
            if littman and player == holder and self._in_goal(player, x, y, beyond=1):
                return self._win(state, player)
            if (x, y) == squares[1 - player]:
                # The papers word this differently, to one effect: whoever is run into has the ball afterwards.
                holder = 1 - player
            elif 0 <= x < self.width and 0 <= y < self.height:
                squares[player] = x, y
        after = self.number(Position((squares[0], squares[1]), holder))
        if not littman and self._in_goal(holder, *squares[holder], beyond=0):
            return self._win(after, holder)
        return Move(after, (0.0, 0.0) if littman else (-0.1, -0.1))

    def _in_goal(self, player: int, x: int, y: int, beyond: int) -> bool:
        return x == (-beyond, self.width - 1 + beyond)[player] and y in self.goal_rows()

    @staticmethod
    def _win(state: int, player: int) -> Move:
        return Move(state, (-1.0, 1.0) if player else (1.0, -1.0), over=True)

    def mirror(self) -> Relabelling:
        bottom = self.height - 1
        images = [Position(((cx, bottom - cy), (px, bottom - py)), h) for ((cx, cy), (px, py)), h in self.positions()]
        return Relabelling(list(map(self.number, images)), (DOWN, UP, LEFT, RIGHT, STAY))

    def swap(self) -> Relabelling:
        right = self.width - 1
        images = [Position(((right - px, py), (right - cx, cy)), 1 - h) for ((cx, cy), (px, py)), h in self.positions()]
        return Relabelling(list(map(self.number, images)), (UP, DOWN, RIGHT, LEFT, STAY))
