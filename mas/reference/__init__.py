"""The reference page and the JSON Schema, both generated from the models."""

import json

from mas.reference.page import reference_page
from mas.reference.schema import scenario_schema


def generated_files() -> dict[str, str]:
    schema = scenario_schema()
    return {
        "reference.md": reference_page(schema),
        "scenario.schema.json": json.dumps(schema, indent=1, ensure_ascii=False) + "\n",
    }
