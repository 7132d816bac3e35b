import json
from collections import defaultdict
from contextlib import closing

from factrail import Passage, Question, Solution, open_solver
from factrail.answering.solvers.aristo import write_reply
from factrail.server.app import create_app
from factrail.server.errors import STATUSES
from factrail.server.settings import Access, Settings
from factrail.server.solver import create_solver_app


def test_the_routes_keep_their_parameters_and_keys(checker, pin):
    app = create_app(checker, Settings())
    with app.state.kb, closing(app.state.queue):
        document = app.openapi()
        metrics = [each for each in app.state.metrics.registry.collect() if each.name.startswith("factrail")]
    pin(
        "routes.txt",
        [
            *(
                (f"{method.upper()} {path}", line)
                for path, operations in document["paths"].items()
                for method, operation in operations.items()
                for line in _of_operation(operation, document["components"]["schemas"])
            ),
            *(("GET /metrics", f"{each.type} {each.name}") for each in metrics),
            *(("errors", f"{status} {code}") for status, (code, _) in STATUSES.items() if status != 499),
            *(("errors", line) for line in _given({"$ref": "Error"}, document["components"]["schemas"])),
            *(("factrail solver serve", line) for line in _of_solvers()),
        ],
    )


def _of_operation(operation, schemas):
    parameters = operation.get("parameters", [])
    body = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
    needed = [each["name"] for each in parameters if each["required"]] + _resolved(body, schemas).get("required", [])
    yield f"needs {', '.join(needed) or 'nothing'}"
    for each in parameters:
        yield from _keys(each["schema"], schemas, f"takes {'?' * (each['in'] == 'query')}{each['name']}")
    yield from _keys(body, schemas, "takes ")
    for status, response in operation["responses"].items():
        if status.startswith("2"):
            yield f"gives {status}"
            yield from _given(response.get("content", {}).get("application/json", {}).get("schema", {}), schemas)


def _given(schema, schemas):
    """A key's types share a line, because a reply with a new one can break a client."""
    kinds = defaultdict(dict)
    for line in _keys(schema, schemas, "gives "):
        path, _, kind = line.partition(": ")
        kinds[path][kind] = None
    return [f"{path}: {' or '.join(each)}" for path, each in kinds.items()]


def _keys(schema, schemas, path):
    """A line for each type, or each named value, that a key can have."""
    schema = _resolved(schema, schemas)
    for member in schema.get("anyOf", []):
        yield from _keys(member, schemas, path)
    for key, value in schema.get("properties", {}).items():
        yield from _keys(value, schemas, f"{path}.{key}")
    if isinstance(values := schema.get("additionalProperties"), dict):
        yield from _keys(values, schemas, f"{path}.*")
    elif "items" in schema:
        yield from _keys(schema["items"], schemas, f"{path}[]")
    elif "type" in schema and "properties" not in schema:
        kinds = [f'"{value}"' for value in schema.get("enum", [])] or [schema["type"]]
        yield from (f"{path}: {kind}" for kind in kinds)


def _resolved(schema, schemas):
    return schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def _of_solvers():
    with open_solver("random") as solver:
        yield from (f"{min(route.methods)} {route.path}" for route in create_solver_app(solver, Access()).routes)
    solution = Solution({"A": 1.0}, {"A": [Passage("Sharks have gills.", "a book")]})
    reply = write_reply("mine", Question("What do sharks have?", ["gills", "lungs"]), solution)
    yield from (f'gives "{key}": {json.dumps(value)}' for key, value in reply.items())
