from dataclasses import replace

import numpy as np
import pytest
from browser import chromium, new_page, page  # noqa: F401
from reporting import HOSTILE, figure_names, hostile, hubs, lattice, single, soccer

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

BLUE, ORANGE = [0, 114, 178, 255], [230, 159, 0, 255]
PIXELS = """(canvas, side) => {
    const small = Object.assign(new OffscreenCanvas(side, side).getContext("2d"), { imageSmoothingEnabled: false });
    small.drawImage(canvas, 0, 0, side, side);
    return [...small.getImageData(0, 0, side, side).data];
}"""


@pytest.fixture
def opened(page, tmp_path):  # noqa: F811
    """Opens some results' report, away from its figures. It may log nothing, and ask for nothing."""
    noise = []
    page.on("console", lambda message: noise.append(message.text))
    page.on("dialog", lambda dialog: noise.append(dialog.message))

    def open_report(results):
        alone = results.write_report(tmp_path / "out").rename(tmp_path / "report.html").as_uri()
        page.on("request", lambda request: request.url.startswith((alone, "data:")) or noise.append(request.url))
        page.goto(alone)
        assert all(page.eval_on_selector_all("img", "images => images.map((image) => image.naturalWidth)"))
        return page

    yield open_report
    assert not noise


def test_the_answer_is_on_the_first_screen_and_the_scenario_at_the_end(opened):
    report = opened(single())
    answer = report.locator(".ends strong")
    assert answer.inner_text() == f"{single().trials['cooperation'].mean():.3f}"
    assert answer.bounding_box()["y"] < 400
    assert "Moriyama's bound for two agents is a bonus of 0.333" in report.inner_text("#answer")
    assert report.text_content("#repeat pre") == single().scenario
    assert f"numba {single().run['versions']['numba']}" in report.inner_text("#repeat")
    report.set_viewport_size({"width": 360, "height": 700})
    assert report.evaluate("document.documentElement.scrollWidth") == 360


def test_the_slider_replays_a_lattice(opened):
    report, frames = opened(lattice()), lattice().frames
    report.wait_for_selector("#network output:has-text('round 200')")
    for frame in (0, 7):
        report.fill("#network input", str(frame))
        assert report.inner_text("#network output") == f"round {frames['rounds'][frame]}"
        expected = [byte for action in frames["actions"][frame] for byte in (ORANGE if action else BLUE)]
        assert report.eval_on_selector("#network canvas", PIXELS, 12) == expected


def test_a_click_zooms_into_a_large_lattice(opened):
    actions = np.ones((1, 400, 400), np.uint8)
    actions[0, 200:, :200] = 0
    frames = {"actions": actions.reshape(1, -1), "rounds": np.array([200]), "side": np.array(400)}
    report = opened(replace(lattice(), frames=lattice().frames | frames))
    report.wait_for_selector("#network output:has-text('round 200')")
    assert report.eval_on_selector("#network canvas", PIXELS, 2) == ORANGE + ORANGE + BLUE + ORANGE
    report.click("#network canvas", position={"x": 50, "y": 500})
    assert report.eval_on_selector("#network canvas", PIXELS, 2) == 4 * BLUE


def test_a_graph_plays_from_the_start(opened, tmp_path):
    report = opened(hubs())
    assert {"network", "degrees"} <= figure_names(tmp_path / "out")
    report.fill("#network input", "0")
    assert f"C: {(hubs().frames['actions'][0] == 0).mean():.1%}" in report.inner_text("#network .key")
    first = report.eval_on_selector("#network canvas", "canvas => canvas.toDataURL()")
    report.click("#network button")
    report.wait_for_function("() => document.querySelector('#network input').value > 2")
    assert report.eval_on_selector("#network canvas", "canvas => canvas.toDataURL()") != first


def test_soccer_replays_whole_games(opened, tmp_path):
    report = opened(soccer())
    assert figure_names(tmp_path / "out") == {"learning", "series", "spread", "policy"}
    assert report.inner_text("#soccer .key") == "kick-off"
    report.press("#soccer input", "End")
    assert report.inner_text("#soccer output") == "game 5"
    assert report.inner_text("#soccer .key").endswith(("C scores.", "P scores.", "Draw."))


def test_a_users_text_stays_text(opened):
    report = opened(hostile())
    assert report.inner_text("h1") == HOSTILE
    assert HOSTILE in report.inner_text("table")
    assert report.title() == "ipd_triangle · mas"
    assert report.locator("b, img:not([src^='data:']), :not(.key span) > i").count() == 0


def test_a_notebook_shows_the_table_and_a_picture_with_text_as_text(page):  # noqa: F811
    page.set_content(hostile()._repr_html_())
    assert HOSTILE in page.inner_text("p")
    assert page.locator("tbody tr").count() == 3
    assert page.eval_on_selector_all("img", "images => images.map((image) => image.naturalWidth > 0)") == [True]
    assert single().plot()._repr_png_()[0].startswith(b"\x89PNG")
