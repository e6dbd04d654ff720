"""The API's description of itself, and the shapes that its routes share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel

from bot.web.access import Bearer

MAX_OFFSET = 10_000_000
MAX_LIMIT = 200
_MEANINGS = {
    400: "The body cannot be read.",
    401: "The token is missing, expired or revoked.",
    403: "Only the operator may do this.",
    404: "There is no such thing, or it belongs to another tutor's class.",
    409: "It has been answered, replaced, ended or used already, or has expired.",
    413: "The body is too large.",
    415: "The file cannot be read; `detail` says why.",
    422: "A value is refused; `detail` says why.",
    429: "Too many wrong tokens have come from this address.",
}

T = TypeVar("T")


class Fault(BaseModel):
    loc: list[str | int]
    msg: str
    type: str


class Problem(BaseModel):
    detail: str | list[Fault]


class Page(BaseModel, Generic[T]):
    items: list[T]
    total: int


@dataclass(frozen=True, slots=True)
class Window:
    offset: int
    limit: int

    def of(self, items: Sequence[T]) -> list[T]:
        return list(items[self.offset : self.offset + self.limit])


async def _window(
    offset: Annotated[int, Query(ge=0, le=MAX_OFFSET)] = 0,
    limit: Annotated[int, Query(ge=1, le=MAX_LIMIT)] = 50,
) -> Window:
    return Window(offset, limit)


Paging = Annotated[Window, Depends(_window)]
ClassFilter = Annotated[str | None, Query(max_length=200, description="By default, all of yours.")]


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Problem, "description": _MEANINGS[status]} for status in statuses}


router = APIRouter(tags=["schema"])


@router.get("/openapi.json")
async def openapi(request: Request, viewer: Bearer) -> dict[str, Any]:
    """This description, as OpenAPI 3.1."""
    schema: dict[str, Any] = request.app.openapi()
    return schema
