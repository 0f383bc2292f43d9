"""One exploration: the shoppers' questions, then our own, with a look for faults half-way and at the end."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from random import Random

from crew_tester.base.models.exploration import Relation
from crew_tester.explore.inputs.log import Logged, triaged
from crew_tester.explore.probing.asking import Prober, product_words
from crew_tester.explore.probing.causes import Causes
from crew_tester.explore.relations.catalogue import Listed
from crew_tester.explore.relations.lowest_price import probes_of_lowest_prices
from crew_tester.explore.relations.one_reply import probe_alone
from crew_tester.explore.relations.pool import Pool
from crew_tester.explore.relations.probe import Broken, Probe
from crew_tester.explore.relations.results import probes_of_results
from crew_tester.explore.relations.searched import Ask, Product

# Shares of the budget. What is left after the last is for asking again.
_FOR_THE_LOG, _FOR_EACH_PRODUCT_WORD = 0.3, 0.035
_LOOKS = (0.55, 0.88)
# Rounds in a row that brought no new question.
_MOST_IDLE_ROUNDS = 20


class Explorer:
    def __init__(
        self,
        pool: Pool,
        logged: Sequence[Logged],
        seed: int,
        can_talk: bool,
        catalogue: Callable[[list[Product]], Sequence[Product]],
    ) -> None:
        """`catalogue` gives its products under the names that the given ones have."""
        self.pool, self.causes, self._can_talk, self._catalogue = pool, Causes(pool), can_talk, catalogue
        self._random = Random(seed)
        talks = [it for it in logged if can_talk or len(it.turns) == 1]
        self.logged = triaged(talks, max(int(pool.budget * _FOR_THE_LOG), 1), self._random)
        self.prober: Prober | None = None
        self._made: dict[Probe, None] = {}
        self._products: Sequence[Product] = ()

    def run(self, between: Callable[[], None] = lambda: None) -> None:
        """`between` may ask more after the first look."""
        asks = [it.turns for it in self.logged]
        # A few first, so that an outage costs little.
        for start in range(0, len(asks), 25):
            self.pool.ask(asks[start : start + 25])
        self._products = self._catalogue([it for searched in self.pool.sound() for it in searched.reply.products])
        prober = self.prober = Prober(self.pool, self._random, self._bases(), asks, self._can_talk)
        for share in _LOOKS:
            prober.listed = Listed(self._products, self.pool) if self._products else None
            self._probe(prober, share)
            self.causes.settle(self.probes())
            if share != _LOOKS[-1]:
                between()

    def _bases(self) -> list[str]:
        """Bare product words that find products. A logged question stands in where its word alone finds none."""
        pool, most = self.pool, max(int(self.pool.budget * _FOR_EACH_PRODUCT_WORD), 1)
        logged = [pool.replies[it.turns] for it in self.logged]
        kinds = Listed(self._products, pool).kinds() if self._products else []
        self._random.shuffle(kinds)
        words = list(dict.fromkeys([*product_words(logged)[: most - min(len(kinds), most // 4)], *kinds]))[:most]
        asks: list[Ask] = [(word,) for word in words if pool.can_afford([(word,)] * most, _LOOKS[0])]
        pool.ask(asks)
        pool.plain.update(asks)
        by_topic: dict[tuple[str, ...], str] = {}
        for searched in (*map(pool.replies.__getitem__, asks), *pool.sound()):
            if len(searched.ask) == 1 and searched.reply.products and searched.is_a_search:
                by_topic.setdefault(searched.topic, searched.ask[0])
        # The replies to one whose product the API does not name can be compared with no others.
        named = [word for topic, word in by_topic.items() if topic != (word,)]
        bases = (named or list(by_topic.values()))[:most]
        pool.plain.update((base,) for base in bases)
        return bases

    def _probe(self, prober: Prober, share: float) -> None:
        pool, idle = self.pool, 0
        while idle < _MOST_IDLE_ROUNDS:
            sent, asks = pool.sent, list[Ask]()
            for probe in prober.probes():
                new = [ask for ask in probe.asks if probe.is_in_order or ask not in (*pool.replies, *asks)]
                if probe in self._made or not pool.can_afford([*asks, *new], share):
                    continue
                self._made[probe] = None
                if probe.is_in_order:
                    self._ask_in_order(probe)
                else:
                    asks += new
            pool.ask(asks)
            prober.known.learn()
            idle = idle + 1 if pool.sent == sent else 0

    def _ask_in_order(self, probe: Probe) -> None:
        """Its replies may be replaced before the next look, so it is settled at once."""
        self.pool.ask_for(probe)
        if isinstance(self.pool.outcome(probe), Broken):
            self.causes.settle([probe])

    def add(self, probe: Probe) -> None:
        self._made[probe] = None

    def probes(self) -> Iterator[Probe]:
        paging = self.pool.paging()
        yield from (probe_alone(ask, self.pool, paging) for ask in self.pool.replies)
        yield from probes_of_lowest_prices(self.pool)
        yield from self._made
        yield from probes_of_results(self.pool)
        yield from Listed(self._products, self.pool).probes() if self._products else ()

    def tested(self) -> dict[Relation, int]:
        return dict(Counter(relation for relation, _ in self.causes.tested))
