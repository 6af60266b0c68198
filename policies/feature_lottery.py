"""The order in which scikit-learn's trees try their features, which settles every tie."""

from collections.abc import Sequence


class FeatureLottery:
    """Draws the features for each node of one tree, which must grow depth first, left first.

    It is a Fisher-Yates shuffle on a xorshift generator, carried on from node to node. Features
    that are constant in a node gather at the front, and stay there for the nodes below it.
    """

    def __init__(self, features: int, most: int, seed: int) -> None:
        self._order = list(range(features))
        self._most = most
        self._state = seed or 1

    def draw(self, varies: Sequence[object], known: int) -> tuple[list[int], int]:
        """The features to try in turn, and the number now known to be constant.

        `varies[feature]` is true unless it is constant here. `known` is the parent's number.
        """
        order, state, draws = self._order, self._state, self._most
        end, constant, skipped = len(order), known, 0
        drawn: list[int] = []
        while end > constant and (draws > 0 or not drawn):
            draws -= 1
            state ^= state << 13 & 0xFFFFFFFF
            state ^= state >> 17
            state ^= state << 5 & 0xFFFFFFFF
            place = skipped + (state & 0x7FFFFFFF) % (end - constant + known - skipped)
            if place < known:
                skipped += 1
                continue
            place += constant - known
            feature = order[place]
            if varies[feature]:
                end -= 1
                order[place], order[end] = order[end], feature
                drawn.append(feature)
            else:
                order[place], order[constant] = order[constant], feature
                constant += 1
        self._state = state
        return drawn, constant
