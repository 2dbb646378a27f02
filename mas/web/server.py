"""The page's files and its four calls. They all run on one event loop, so no two steps overlap."""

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
from mas.web.club import Club, Session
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
    game: Any = next(iter(club.opponents.values())).scenario.game

    def check_server(request: Request) -> None:
        """A page that an earlier command served on this port may show other opponents, and another field."""
        if request.query_params.get("server") != club.identity:
            raise HTTPException(409, "This page is from an earlier start of the server. Reload it.")

    def session_of(request: Request) -> Session:
        check_server(request)
        if session := club.session(request.path_params["token"]):
            return session
        raise HTTPException(404, "This match has ended. Choose an opponent to start another.")

    def reply(session: Session, **more: Any) -> Response:
        view = session.match.view() | {"turn": session.turn}
        return JSONResponse({"view": view, "record_problem": club.record.problem, **more})

    async def setup(request: Request) -> Response:
        field = {"width": game.width, "height": game.height, "goal_rows": list(game.goal_rows())}
        rules = {"aim": game.aim(), "limit": game.step_limit(), "set": SET}
        opponents = [{"name": name, "about": opponent.about} for name, opponent in club.opponents.items()]
        own = {"server": club.identity, "record": str(club.record.path.absolute()), "opponents": opponents}
        return JSONResponse(field | rules | own)

    async def start(request: Request) -> Response:
        check_server(request)
        names = list(club.opponents)
        opponent = names[_choice(request, "opponent", names)]
        learning = bool(_choice(request, "learning", ("false", "true")))
        # The page asks again. A request that waited here would hold up Ctrl-C.
        if not club.trained[opponent].done():
            return JSONResponse({"is_training": True}, 202)
        try:
            token, session = club.start(opponent, learning)
        except (BadInput, RunFailed) as error:
            raise HTTPException(500, f"This opponent could not be trained. {error}") from None
        club.leave(request.query_params.get("leaving", ""))
        return reply(session, token=token)

    async def look(request: Request) -> Response:
        return reply(session_of(request))

    async def step(request: Request) -> Response:
        session, turn = session_of(request), request.query_params.get("turn", "")
        if not turn.isdecimal() or len(turn) > 18:
            raise HTTPException(400, "turn must be the number of steps played so far.")
        return reply(session, step=club.play(session, int(turn), _choice(request, "action", game.action_names())))

    routes = [
        Route("/setup", setup),
        Route("/matches", start, methods=["POST"]),
        Route("/matches/{token}", look),
        Route("/matches/{token}", step, methods=["POST"]),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=_only_own_page)])
