"""`factrail solver`."""

from pathlib import Path
from typing import Annotated

import typer

from factrail.cli import options
from factrail.cli.options import SOLVERS, AccessOptions, Port, SolverOptions, with_option_groups
from factrail.errors import one_line, require_extra

app = typer.Typer(name="solver", help="Write, train or serve a multiple-choice solver.", no_args_is_help=True)


@app.command()
@with_option_groups
def serve(
    *,
    name: Annotated[str, typer.Argument(metavar="NAME", help=f"The solver: {SOLVERS}.")],
    port: Port = 8000,
    solver: SolverOptions,
    seed: options.Seed = 0,
    access: AccessOptions,
) -> None:
    """Serve a solver over HTTP, by Aristo mini's protocol."""
    from factrail.evaluation.benchmarks.exam import solver_of
    from factrail.server import listening
    from factrail.server.settings import Access
    from factrail.server.solver import create_solver_app

    allowed = Access(port=port, **access.keywords())
    with listening.listen(allowed) as listener, solver_of({"solver": name, "seed": seed, **solver.given()}) as opened:
        listening.serve(create_solver_app(opened, allowed), listener)


@app.command()
def new(name: Annotated[str, typer.Argument(metavar="NAME", help="The solver's name. Its file is NAME.py.")]) -> None:
    """Write a small solver of your own, which runs as it is."""
    from shlex import quote

    from factrail.answering.solvers.own import write_new_solver

    reference = write_new_solver(name)
    print(f"Wrote {reference.rpartition(':')[0]}. Try it: factrail evaluate exam --solver {quote(reference)}")


@app.command()
def train_vectors(
    sentences: Annotated[Path, typer.Argument(metavar="FILE", help="One sentence a line. It may be gzipped.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write the vectors.")],
    size: Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="Numbers in a vector.")] = 100,
    epochs: Annotated[int, typer.Option(min=1, metavar="N", help="Passes over the sentences.")] = 10,
    encoding: options.Encoding = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Train vectors for the word-vectors solver (extra vectors)."""
    require_extra("vectors", "Training word vectors", "gensim")
    from factrail.answering.solvers import vector_training

    count = vector_training.train_vectors(sentences, output, size=size, epochs=epochs, seed=seed, threads=threads)
    print(f"Wrote {count:,} vectors to {one_line(output)}.")
