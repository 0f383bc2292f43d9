"""Putting what several clauses say into one expectation."""

from copy import deepcopy
from typing import Any

from crew_tester.base.formats.mistakes import located, shown
from crew_tester.base.language.acts import goes_with_a_search
from crew_tester.base.messages import tr
from crew_tester.base.values import as_list

# What words say, in the structured written form.
Said = dict[str, Any]
_OF_PRODUCTS = ("include", "are", "are_not", "have", "compare")
_LISTS = ("contains", "not_contains", "criteria", "says", "kept", "same_as", *_OF_PRODUCTS)
# Each gives way to any other intent.
_VAGUE_INTENTS = ("no_search", "clarify")


def merge(written: Said, said: Said, path: str = "") -> list[str]:
    """Adds `said` to `written`, and returns how the two clash."""
    clashes: list[str] = []
    for key, value in said.items():
        key_path = f"{path}.{key}" if path else key
        is_a_name = path.rpartition(".")[2] in ("params", "each", "none", "some")
        old = written.get(key)
        if (key in _LISTS and not is_a_name) or (key == "named" and ".none." in f".{path}"):
            old = as_list(written.get(key, []))
            written[key] = old + [item for item in as_list(value) if item not in old]
        elif key not in written or old == {"absent": False}:
            written[key] = deepcopy(value)
        elif path == "products.some":
            # One clause may ask for some red product, and the next for a blue one. Each is checked by itself.
            continue
        elif isinstance(value, dict) and isinstance(old, dict):
            clashes += merge(old, value, key_path)
        elif key in ("min", "max") and not is_a_name and _is_number(old) and _is_number(value):
            written[key] = (max if key == "min" else min)(written[key], value)
        elif key == "intent" and (vague := next((each for each in _VAGUE_INTENTS if each in (old, value)), None)):
            written[key] = value if old == vague else old
        elif (
            value != {"absent": False}
            and not path.startswith("products.none")
            and (old != value or type(old) is not type(value))
        ):
            clash = tr("is given as both {first} and {second}. Keep one.", first=shown(old), second=shown(value))
            clashes.append(located(key_path, clash))
    return clashes


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def settled(written: Said, product_param: str | None) -> Said:
    """The structured form, once all that depends on the other clauses is decided."""
    written = dict(written)
    products, params = written.get("products", {}), written.get("params", {})
    wants_products = bool(products.keys() - {"count"}) or products.get("count", {"equals": 0}) != {"equals": 0}
    # A search may end in a question too.
    if written.get("intent") == "clarify" and (wants_products or any(map(goes_with_a_search, written.get("says", [])))):
        del written["intent"]
    if by_code := written.pop("intent_by_code", None):
        written["intent"] = by_code if written.get("intent") in (None, *_VAGUE_INTENTS) else written["intent"]
    if written.get("exact_params") and product_param and written.get("intent") in (None, "search"):
        written["params"] = {product_param: {"absent": False}} | params
    return written
