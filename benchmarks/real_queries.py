"""Real queries against a real catalogue, with no LLM.

python -m benchmarks.real_queries ONLINE_RETAIL_PRODUCTS.jsonl WANDS_QUERIES.jsonl OUT
"""

import json
import sys
from collections import Counter
from pathlib import Path

from benchmarks.harness import COMMAND, ROOT, measure, results, server

# Model-written, for a gift shop: a product and a price limit in pounds.
GIFTS = {
    "lunch bag": 3, "jumbo bag": 3, "cake stand": 15, "hot water bottle": 6, "doormat": 10, "alarm clock": 5,
    "wall clock": 10, "photo frame": 5, "tea towel": 4, "mug": 2, "teapot": 10, "egg cup": 2, "cake cases": 1,
    "paper napkins": 1, "bunting": 6, "candle": 2, "lantern": 8, "cushion cover": 5, "necklace": 10, "bracelet": 5,
    "earrings": 3, "key ring": 2, "umbrella": 6, "notebook": 2, "pencils": 2, "birthday card": 1, "gift tags": 2,
    "ribbon": 3, "wreath": 9, "mirror": 12, "coat hanger": 4, "drawer knob": 2, "metal sign": 3, "oven glove": 5,
    "apron": 5, "storage jar": 4, "bread bin": 20, "kitchen scales": 10, "picnic basket": 15, "hand warmer": 3,
    "piggy bank": 3, "jigsaw": 5, "skipping rope": 3, "playing cards": 2, "sewing kit": 4, "purse": 4,
    "passport cover": 3, "luggage tag": 2, "doorstop": 7, "fridge magnets": 2,
}  # fmt: skip
WORDINGS = ("{} under £{}", "I want {} for at most £{}", "show me {} below {} pounds", "{}, no more than £{}")


def main(catalogue: Path, queries: Path, out: Path) -> None:
    wands = [
        {
            "id": f"wands-{row['query_id']}",
            "question": row["query"],
            "tags": ["wands"],
            "expect_result": {"intent": "search"},
        }
        for row in map(json.loads, queries.read_text(encoding="utf-8").splitlines())
    ]
    gifts = [
        {
            "id": f"gifts-{number}",
            "question": WORDINGS[number % len(WORDINGS)].format(product, limit),
            "tags": ["gifts"],
            "expect_result": {"params": {"productEntity": product, "maxPrice": limit}},
        }
        for number, (product, limit) in enumerate(GIFTS.items())
    ]
    out.mkdir(parents=True)
    (out / "cases.json").write_text(json.dumps(wands + gifts), encoding="utf-8")
    # The demo shop's doc says yuan, and this catalogue is in pounds.
    (out / "crew_tester.toml").write_text("[checks.links.maxPrice]\nscale = 1\n", encoding="utf-8")
    with server(*COMMAND, "demo", "--port", 0, "--catalogue", catalogue) as url:
        measure([*COMMAND, "run", "cases.json", "--url", url, "--knowledge", ROOT / "knowledge", "--out", "run"], out)
    for group in ("wands", "gifts"):
        print(group, dict(Counter(line["status"] for line in results(out / "run") if line["id"].startswith(group))))


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
