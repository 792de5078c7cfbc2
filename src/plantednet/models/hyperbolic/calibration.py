"""The temperature that gives a requested mixing."""

from dataclasses import dataclass, replace

from plantednet.core.communities import leaves_community, outside_shares
from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.models.hyperbolic.geometry import HOTTEST
from plantednet.models.hyperbolic.grower import Grower

_GOOD = 0.001
_TOLERANCE = 0.01
_MOST_TRIALS = 25


@dataclass(frozen=True)
class AtMixing:
    grower: Grower
    mixing: float

    def __call__(self, seed: int, threads: int) -> Network:
        """Link the same nodes at trial temperatures, and keep the network that comes closest."""
        fields, n = self.grower.place(seed, threads), self.grower.growth.n
        best: tuple[float, float, Network] | None = None

        def miss(scaled: float) -> float:
            """`scaled` is T/(1 + T), on which mixing depends more evenly than on T."""
            nonlocal best
            temperature = min(HOTTEST, scaled / (1 - scaled))
            growth = replace(self.grower.growth, temperature=temperature)
            network = replace(self.grower, growth=growth, place=lambda *_: fields)(seed, threads)
            error = (
                float(outside_shares(network.edges, leaves_community(network)).mean()) - self.mixing
            )
            if best is None or abs(error) < abs(best[0]):
                best = error, temperature, network
            return error

        low, high = 0.0, HOTTEST / (1 + HOTTEST)
        below, above = reach = miss(low), miss(high)
        for trial in range(_MOST_TRIALS if below < 0 < above else 0):
            # False position, with bisection in turn so that noise cannot stall it.
            guess = low + (high - low) * (below / (below - above) if trial % 2 else 0.5)
            error = miss(guess)
            if abs(error) <= _GOOD:
                break
            low, below, high, above = (
                (guess, error, high, above) if error < 0 else (low, below, guess, error)
            )
        assert best is not None
        error, temperature, network = best
        if abs(error) > _TOLERANCE and not (reach[0] < 0 < reach[1] and n < 1000):
            least, most = (self.mixing + end for end in reach)
            raise InputError(
                f"mixing={self.mixing:g} is out of reach: these nodes give {least:.3f} at T=0 and "
                f"{most:.3f} at T={HOTTEST:g}. More communities or links raise that range, and a "
                "smaller spread lowers its start."
            )
        achieved = network.provenance.setdefault("achieved", {})
        achieved.update(mixing=self.mixing + error, temperature=temperature)
        return network
