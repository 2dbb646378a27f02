"""What the page's scripts need to replay a network or a game of soccer."""

import base64
import io
from typing import Any

import numpy as np
from PIL import Image

from mas.report.charts.network import ABSENT_NAME, action_colours, caption
from mas.report.charts.policy import players
from mas.report.grid import evenly
from mas.report.layout import ABSENT, Scene
from mas.report.wording import action_name
from mas.results.results import Results
from mas.rules.soccer import Soccer

MOST_BITS = 12_000_000
GAMES = 5


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def network_replay(results: Results, drawn: Scene) -> dict[str, Any]:
    rounds, names = results.frames["rounds"], results.frames["action_names"].tolist()
    colours, bits = action_colours(len(names)), next(bits for bits in (1, 2, 4, 8) if len(names) <= 2**bits)
    kept = evenly(range(len(rounds)), max(MOST_BITS // (bits * drawn.actions[0].size), 2))
    counts = np.array([np.bincount(results.frames["actions"][frame], minlength=ABSENT)[: len(names)] for frame in kept])
    replay = {
        "caption": caption(results, drawn),
        "rounds": rounds[kept].tolist(),
        "names": [action_name(results, name) for name in names],
        "absent": ABSENT_NAME if (drawn.actions[0] == ABSENT).any() else None,
        "colours": [f"#{bytes(colour).hex()}" for colour in colours[: len(names)]],
        "shares": (counts / counts.sum(axis=1, keepdims=True)).round(4).tolist(),
    }
    if drawn.positions is None or drawn.edges is None or drawn.radii is None:
        return replay | {"images": [_image(drawn.actions[frame], colours[: 2**bits], bits) for frame in kept]}
    agents = results.agents[["label", "degree"]].iloc[drawn.agents]
    return replay | {
        "nodes": np.column_stack([drawn.positions, drawn.radii]).round(4).tolist(),
        "edges": drawn.edges.tolist(),
        "labels": agents["label"].tolist(),
        "degrees": agents["degree"].tolist(),
        "actions": base64.b64encode(drawn.actions[kept].tobytes()).decode(),
    }


def _image(actions: np.ndarray, colours: np.ndarray, bits: int) -> str:
    """With a palette, so that an agent with two actions takes one bit."""
    image, file = Image.fromarray(actions), io.BytesIO()
    image.putpalette(colours.tobytes())
    image.save(file, "png", bits=bits, compress_level=3)
    return data_url(file.getvalue(), "image/png")


def soccer_replay(results: Results) -> dict[str, Any]:
    game, policies, _, name = players(results)
    random = np.random.default_rng(0)
    return {
        "caption": f"{GAMES} sample games between the players as trained in {name}. C attacks the blue goal.",
        "width": game.width,
        "height": game.height,
        "goal": list(game.goal_rows()),
        "steps": [{"game": index + 1, **step} for index in range(GAMES) for step in _play(game, policies, random)],
    }


def _play(game: Soccer, policies: list[np.ndarray], random: np.random.Generator) -> list[dict[str, Any]]:
    # It brings Numba with it, which no other report needs.
    from mas.evaluation.games import LONGEST_GAME

    def step(state: int, text: str) -> dict[str, Any]:
        return {**game.position(state)._asdict(), "text": text}

    state, names = game.start(int(random.integers(game.chances))), game.action_names()
    steps = [step(state, "kick-off")]
    for number in range(1, (game.step_limit() or LONGEST_GAME) + 1):
        first, second = (random.choice(len(names), p=own[state] / own[state].sum()) for own in policies)
        state, rewards, over = game.move(state, first, second, int(random.integers(game.chances)))
        steps.append(step(state, f"step {number}: C {names[first]}, P {names[second]}"))
        if over or random.random() < game.evaluation_draw_chance():
            break
    steps[-1]["end"] = "Draw" if not over else "C scores" if rewards[0] > rewards[1] else "P scores"
    return steps
