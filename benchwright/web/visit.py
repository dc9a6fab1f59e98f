"""One request: who asks, and how they are answered."""

from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from benchwright.errors import UserError
from benchwright.text import clip, harmless, nfc
from benchwright.web.drawing import draw, url
from benchwright.web.site import Site

NAME_COOKIE = "benchwright-name"


@dataclass
class _Visit:
    request: Request

    @property
    def site(self) -> Site:
        site: Site = self.request.app.state.site
        return site

    @property
    def name(self) -> str:
        """As it was given on a page, or else beside the password."""
        given = unquote(self.request.cookies.get(NAME_COOKIE, "")) or self.request.scope.get("user") or ""
        return clip(harmless(nfc(" ".join(given.split()))), 80)

    @property
    def signature(self) -> str:
        if not self.name:
            raise UserError("a change is kept with the name of who made it. Give yours, at the top of the page.")
        return self.name

    def here(self, **changes: Any) -> str:
        """This page's address, with other parameters."""
        return url(self.request.url.path, **(dict(self.request.query_params) | changes))

    def draw(self, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
        return HTMLResponse(draw(template, visit=self, offline=False, **values), status)


async def visit_of(request: Request) -> _Visit:
    return _Visit(request)


Visit = Annotated[_Visit, Depends(visit_of)]
