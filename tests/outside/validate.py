"""Says whether a TOML or JSON file is valid under a JSON Schema."""

import json
import sys
import tomllib
from pathlib import Path

from jsonschema import Draft7Validator

schema_file, file = map(Path, sys.argv[1:])
schema = json.loads(schema_file.read_text())
Draft7Validator.check_schema(schema)
document = (tomllib if file.suffix == ".toml" else json).loads(file.read_text())
print(next(Draft7Validator(schema).iter_errors(document), "valid"))
