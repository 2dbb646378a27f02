"""The page's files and its three calls. They all run on one event loop, so no two steps overlap."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from mas.errors import BadInput, RunFailed
from mas.web.club import Club
from mas.web.match import SET

HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


async def _only_own_page(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
    """Another site can make a browser call this port, by its address or by a name of its own that leads here."""
    host = request.headers.get("host", "")
    is_local = host.partition(":")[0] in ("127.0.0.1", "localhost")
    if not is_local or request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return PlainTextResponse("This server answers only its own page.", 403)
    response = await respond(request)
    response.headers.update(HEADERS)
    return response


def _choice(request: Request, name: str, choices: Any) -> int:
    if request.query_params.get(name) not in choices:
        raise HTTPException(400, f"{name} must be one of {', '.join(choices)}.")
    return choices.index(request.query_params[name])


def application(club: Club) -> Starlette:
    game: Any = club.opponents[0].scenario.game

    async def setup(request: Request) -> Response:
        field = {"width": game.width, "height": game.height, "goal_rows": list(game.goal_rows())}
        opponents = [{"name": opponent.name, "about": opponent.about} for opponent in club.opponents]
        return JSONResponse(field | {"aim": game.aim(), "limit": game.step_limit(), "set": SET, "opponents": opponents})

    async def start(request: Request) -> Response:
        opponent = _choice(request, "opponent", list(map(str, range(len(club.opponents)))))
        learning = bool(_choice(request, "learning", ("false", "true")))
        try:
            await asyncio.shield(asyncio.wrap_future(club.trained[opponent]))
        except (BadInput, RunFailed) as error:
            raise HTTPException(500, f"This opponent could not be trained. {error}") from None
        club.leave(request.query_params.get("leaving", ""))
        token, match = club.start(opponent, learning)
        return JSONResponse({"token": token, "view": match.view()})

    async def step(request: Request) -> Response:
        match = club.match(request.path_params["token"])
        if match is None:
            raise HTTPException(404, "This match has ended. Choose an opponent to start another.")
        happened, finished = match.play(_choice(request, "action", game.action_names()))
        if finished:
            club.write_down(finished)
        return JSONResponse(happened | {"view": match.view()})

    routes = [
        Route("/setup", setup),
        Route("/matches", start, methods=["POST"]),
        Route("/matches/{token}", step, methods=["POST"]),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=_only_own_page)])
