import json
import sys

import mas
from playthroughs import STORED, essence, scenario, stored

results = stored()
for name in sys.argv[1:]:
    results[name] = essence(mas.simulate(scenario(name), placement="local"))
STORED.write_text(json.dumps(results, indent=1) + "\n")
