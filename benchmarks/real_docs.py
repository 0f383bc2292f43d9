"""Reads real API docs with no setting, and compares the profile and the generated cases with a reader's account.

python -m benchmarks.real_docs [-v] FOLDER...

A folder has `knowledge/`, `products.txt`, and a `truth.json` with parameters, product_word, roles and links.
"""

import argparse
import json
import re
from pathlib import Path

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.settings.schema import CheckSettings
from crew_tester.base.text import language_of
from crew_tester.explore.generating.generate import check_docs, generate_cases
from crew_tester.explore.generating.products import given_products
from crew_tester.explore.inputs.word_lists import read_words
from crew_tester.spec.docs import load_docs
from crew_tester.spec.profile import Profile

ROLES = {"match": ("one_of", "all_of"), "direction": ("sort",)}


def dotted(name: str) -> str:
    return re.sub(r"\[(\w+)\]", r".\1", name).replace("[]", "")


def measure(folder: Path, verbose: bool) -> str:
    truth = json.loads((folder / "truth.json").read_bytes())
    profile = Profile(CheckSettings(), load_docs(folder / "knowledge"))
    products = given_products(read_words(folder / "products.txt"))
    try:
        check_docs(profile, 30)
        cases = generate_cases(profile, count=30, seed=0, lang=language_of(products[0].word), products=products).cases
    except CrewTesterError as error:
        return f"asks: {error}"
    params, true_names = profile.params, set(map(dotted, truth["parameters"]))
    roles = {dotted(name): role for name, role in truth["roles"].items() if role != "other" and dotted(name) in params}
    wrong_roles = {
        name: params[name].role for name, role in roles.items() if params[name].role not in ROLES.get(role, (role,))
    }
    links = {
        dotted(name): dotted(str(field))
        for name, field in truth["links"].items()
        if roles.get(dotted(name)) not in (None, "product", "sort")
    }
    bound = {
        name: [field for b in profile.bindings(params[name], profile.fields) if not b.is_guess for field in b.fields]
        for name in links
    }
    wrong_links = {
        name: fields for name, fields in bound.items() if not any(links[name].endswith(field) for field in fields)
    }
    word = "right" if profile.product_param == dotted(str(truth["product_word"])) else "WRONG"
    if verbose:
        print(f"  missed {true_names - params.keys()}, extra {params.keys() - true_names}\n  roles {wrong_roles}")
        print(
            "  links",
            {name: (fields, links[name]) for name, fields in wrong_links.items()},
            *(f"\n    {case.question}" for case in cases[:16]),
        )
    return (
        f"{profile.docs.operation}; parameters {len(true_names & params.keys())}/{len(true_names)}, "
        f"{len(params.keys() - true_names)} extra; product word {word}; "
        f"roles {len(roles) - len(wrong_roles)}/{len(roles)}; links {len(links) - len(wrong_links)}/{len(links)}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("-v", action="store_true", help="name what differs, and show some questions")
    options = parser.parse_args()
    for path in options.folders:
        print(f"{path.name}: {measure(path, options.v)}")
