"""What `--list` prints."""

from mas.rules.base import FAMILIES, Rule
from mas.scenario.loading import shipped
from mas.scenario.model import Scenario
from mas.scenario.paths import to_data
from mas.scenario.yaml_text import Document, dump
from mas.terminal.console import print_rows, say


def _parameters(rule: type[Rule]) -> str:
    """Required ones first, then the others with their defaults."""
    required = [name for name, field in rule.model_fields.items() if field.is_required()]
    optional = [
        f"{name}={dump([to_data(field.get_default(call_default_factory=True))], inline=True).strip()[1:-1]}"
        for name, field in rule.model_fields.items()
        if name not in required
    ]
    return ", ".join(required + optional)


def print_catalogue(scenario: Scenario | None = None) -> None:
    """With a scenario, the kinds of its plug-ins too."""
    register = scenario._code.kinds if scenario else FAMILIES
    say("Scenarios (run one by name, or copy it with --show NAME)", "bold")
    documents = {name: Document(path.read_text(encoding="utf-8"), name) for name, path in shipped().items()}
    print_rows((name, document.data["description"]) for name, document in documents.items())
    for family, kinds in sorted(register.items()):
        if kinds:
            say()
            say(f"Kinds of {family}", "bold")
            rows = []
            for rule in kinds.values():
                rows.append((rule.kind, (rule.__doc__ or "").strip().partition("\n")[0]))
                rows += [("", f"  {_parameters(rule)}")] if rule.model_fields else []
            print_rows(rows)
