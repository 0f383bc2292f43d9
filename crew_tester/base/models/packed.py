"""The cases of a run, held as JSON. As objects each takes some 12 kB, which is thirty times as much."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, overload

from pydantic import GetCoreSchemaHandler
from pydantic_core import core_schema

from crew_tester.base.models.case import Case


class PackedCase(NamedTuple):
    id: str
    json: bytes

    @classmethod
    def of(cls, case: Case) -> "PackedCase":
        return cls(case.id, case.model_dump_json(exclude_defaults=True).encode())

    def unpacked(self) -> Case:
        """A new copy each time, so changing it changes nothing here."""
        return Case.model_validate_json(self.json)


class PackedCases(Sequence[Case]):
    def __init__(self, cases: Iterable[Case | PackedCase] = ()) -> None:
        given = cases.packed if isinstance(cases, PackedCases) else cases
        self.packed: list[PackedCase] = [it if isinstance(it, PackedCase) else PackedCase.of(it) for it in given]

    @property
    def ids(self) -> set[str]:
        return {each.id for each in self.packed}

    def only(self, ids: Collection[str]) -> "PackedCases":
        return PackedCases(each for each in self.packed if each.id in ids)

    def changed(self, change: Callable[[Case], Case]) -> "PackedCases":
        """The cases that `change` gives back as they were take no more memory."""
        return PackedCases(
            each if (new := change(case)) is case else new for each, case in zip(self.packed, self, strict=True)
        )

    def __len__(self) -> int:
        return len(self.packed)

    def __iter__(self) -> Iterator[Case]:
        return (each.unpacked() for each in self.packed)

    @overload
    def __getitem__(self, at: int) -> Case: ...
    @overload
    def __getitem__(self, at: slice) -> "PackedCases": ...
    def __getitem__(self, at: int | slice) -> "Case | PackedCases":
        return PackedCases(self.packed[at]) if isinstance(at, slice) else self.packed[at].unpacked()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    @classmethod
    def __get_pydantic_core_schema__(cls, _: Any, handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        """Stored as a list of cases. Each is packed as it is read."""
        each = core_schema.no_info_after_validator_function(PackedCase.of, handler.generate_schema(Case))
        stored = core_schema.no_info_after_validator_function(cls, core_schema.list_schema(each))
        return core_schema.json_or_python_schema(
            stored,
            core_schema.union_schema([core_schema.is_instance_schema(cls), stored]),
            serialization=core_schema.plain_serializer_function_ser_schema(list),
        )
