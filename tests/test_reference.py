from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from mas.reference import generated_files
from mas.reference.schema import scenario_schema
from mas.scenario.loading import shipped


def test_the_reference_and_the_schema_are_current():
    for name, text in generated_files().items():
        saved = (Path(__file__).parents[1] / "docs" / name).read_text(encoding="utf-8")
        assert saved == text, "run python -m mas.reference docs"


def test_the_schema_accepts_every_shipped_scenario():
    Draft202012Validator.check_schema(schema := scenario_schema())
    for path in shipped().values():
        Draft202012Validator(schema).validate(yaml.safe_load(path.read_text(encoding="utf-8")))


@pytest.mark.parametrize(
    ("right", "wrong"), [("gamma: 0.9", "gamma: 1.5"), ("epsilon:", "epsilom:"), ("rounds:", "round:")]
)
def test_the_schema_catches_a_bad_key_or_value(right, wrong):
    text = shipped()["ipd_triangle"].read_text(encoding="utf-8").replace(right, wrong)
    assert not Draft202012Validator(scenario_schema()).is_valid(yaml.safe_load(text))
