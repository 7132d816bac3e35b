"""`factrail evaluate`: one file a benchmark."""

import typer

from factrail.cli.evaluate import exam, fact_checking, grounding, hans, mquake
from factrail.cli.ray_option import RayGroup

app = typer.Typer(name="evaluate", help="Measure a checker, an editor or a solver.", no_args_is_help=True, cls=RayGroup)
for command in (fact_checking, grounding, hans, mquake, exam):
    app.add_typer(command.app)
