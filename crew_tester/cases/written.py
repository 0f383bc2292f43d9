"""What the pydantic models of the written form share: plain values, unions, and the words for their mistakes."""

from collections.abc import Callable
from typing import Annotated, Any, ClassVar, TypeVar, Union, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    PlainValidator,
    Tag,
    TypeAdapter,
    ValidationError,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import ErrorDetails
from typing_extensions import TypeAliasType

from crew_tester.base.formats.mistakes import all_of, located, shown, unknown_key
from crew_tester.base.formats.validation import validation_reason
from crew_tester.base.messages import marked, tr
from crew_tester.base.text import did_you_mean, shorten
from crew_tester.base.values import as_list

T = TypeVar("T")

_NOT_AN_OBJECT = marked("{value} is not an object. Write {{...}} with keys and values.")
# By pydantic's type of error.
_WRONG_TYPES = {
    "model_type": _NOT_AN_OBJECT,
    "dict_type": _NOT_AN_OBJECT,
    "bool_type": marked("{value} is neither true nor false. Write one of them, without quotes."),
}
# pydantic puts the tag of a union's member into an error's path, where this tells it from a key.
_TAG = "\0"


class Written(BaseModel):
    """An object as users write it. A key that is null counts as left out."""

    model_config = ConfigDict(extra="forbid", defer_build=True)
    # A `marked` message for a key that is like none of the known ones.
    advice: ClassVar[str] = ""

    @model_validator(mode="before")
    @classmethod
    def _explain_unknown_keys(cls, written: Any) -> Any:
        """pydantic's error for such a key names no model, but carries the key's value. So the message goes there."""
        known = cls.__pydantic_fields__
        if not isinstance(written, dict) or written.keys() <= known.keys():
            return written
        return written | {key: unknown_key(key, known, cls.advice) for key in written if key not in known}

    @property
    def stated(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}


def read_as(written: Any, read: Callable[[Any], Any]) -> Any:
    """The type that is checked as `written`, and then holds what `read` makes of it."""
    return Annotated[written, AfterValidator(read)]


def plain(read: Callable[[Any], Any], **schema: Any) -> Any:
    """The type that `read` alone checks, with its JSON Schema."""
    return Annotated[Any, PlainValidator(read), WithJsonSchema(schema)]


def either(form_of: Callable[[Any], str], **forms: Any) -> Any:
    """A union that tries only the form that `form_of` names, so that one mistake gives one error."""
    members = tuple(Annotated[form, Tag(_TAG + name)] for name, form in forms.items())
    return Annotated[Union[members], Discriminator(lambda written: _TAG + form_of(written))]  # noqa: UP007


def choice(literal: Any) -> Any:
    """One of the words of a `Literal`, in any letter case."""
    choices = get_args(literal)

    def read(value: Any) -> Any:
        word = value.strip().lower() if isinstance(value, str) else value
        if word not in choices:
            advice = did_you_mean(str(word)[:100], choices)
            message = marked("{value} is not one of {choices}.{advice}")
            raise ValueError(tr(message, value=shown(value), choices=all_of(choices), advice=advice))
        return word

    return plain(read, enum=list(choices))


def read_text(value: Any) -> str:
    # A fraction is turned away because its spelling is lost: 1.10 reads as 1.1.
    if type(value) not in (int, str):
        raise ValueError(tr("{value} is not text. Put it in double quotes.", value=shown(value)))
    if not str(value).strip():
        raise ValueError(tr("is empty. Fill it in or remove it."))
    return str(value)


def _items(value: Any) -> list[Any]:
    return [item for item in as_list(value) if item is not None]


# A named alias stands once in the schema.
Text: Any = TypeAliasType("Text", plain(read_text, type=["string", "integer"], pattern=r"\S"))
Texts: Any = TypeAliasType(
    "Texts", Annotated[list[Text], BeforeValidator(_items, json_schema_input_type=Text | list[Text])]
)


def checked(form: TypeAdapter[T], written: Any) -> tuple[T | None, list[str]]:
    """What was written; or None, and all its mistakes, each after its path."""
    try:
        return form.validate_python(written), []
    except ValidationError as error:
        errors = error.errors()
    # A key that is misspelt is not missing as well.
    misspelt = {it["loc"][:-1] for it in errors if it["type"] == "extra_forbidden"}
    return None, [_mistake(it) for it in errors if it["type"] != "missing" or it["loc"][:-1] not in misspelt]


def _mistake(error: ErrorDetails) -> str:
    steps, kind = error["loc"], error["type"]
    if kind == "extra_forbidden":
        return located(_path(steps[:-1]), error["input"])
    # A known issue says for itself what it needs, so only a turn's question can be missing here.
    if kind == "missing":
        return located(_path(steps[:-1]), tr("has no question. Add one."))
    if kind in _WRONG_TYPES:
        return located(_path(steps), tr(_WRONG_TYPES[kind], value=shown(error["input"])))
    return located(_path(steps), validation_reason(error))


def _path(steps: tuple[int | str, ...]) -> str:
    keys = [step for step in steps if isinstance(step, str) and not step.startswith(_TAG)]
    match steps:
        case ("turns", int(at)):
            return tr("turn {number}", number=at + 1)
        case ("turns", int(at), *_):
            return tr("turn {number}.{path}", number=at + 1, path=shorten(".".join(keys[1:])))
    return shorten(".".join(keys))
