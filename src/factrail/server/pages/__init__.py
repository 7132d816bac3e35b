"""The web pages: one HTML file, and the ES modules and the stylesheet in `static/`, served as they are written."""

from fastapi import APIRouter
from fastapi.responses import FileResponse

from factrail.server.errors import ApiError
from factrail.server.pages.saving import STATIC

router = APIRouter(include_in_schema=False)

# Python takes these from the system, and some call a script plain text, which no browser runs as a module.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_FILES = {path.relative_to(STATIC).as_posix(): path for path in STATIC.rglob("*") if path.suffix in _MEDIA_TYPES}


@router.get("/")
async def shell() -> FileResponse:
    """Every page. What follows `#` in the address chooses one."""
    return FileResponse(STATIC / "index.html", media_type="text/html")


@router.get("/static/{name:path}")
async def static_file(name: str) -> FileResponse:
    """A script, the stylesheet or the icon."""
    if name not in _FILES:
        raise ApiError(404, "The pages have no such file.")
    return FileResponse(_FILES[name], media_type=_MEDIA_TYPES[_FILES[name].suffix])
