"""The `report` command: the store as one HTML page."""

import os

import click

from aletheia.errors import AletheiaError
from aletheia.frontends.cli.base import command
from aletheia.frontends.cli.output import echo
from aletheia.project import Project
from aletheia.repo.atomic import make_ignored_folder, remove_drafts, write_atomically
from aletheia.repo.paths import LOCAL
from aletheia.text.display import defused


@command(example="aletheia report\naletheia report --output memories.html")
@click.option(
    "--output",
    metavar="FILE",
    help=f"Where to write it; - is standard output. Default: {LOCAL}/report.html.",
)
@click.option("--local", is_flag=True, help="Show your local memories too.")
def report(start: str, output: str | None, local: bool) -> None:
    """Write the store's health and memories as one HTML page."""
    # Here, or `aletheia --help` would load Jinja and Pygments.
    from aletheia.frontends.report import page

    project = Project.open(start)
    if output == "-":
        click.echo(page(project.overview(local=local)), nl=False)
        return
    path = _chosen_path(output) if output else _default_path(project)
    write_atomically(path, page(project.overview(local=local)), durable=False, private=not output)
    if output:
        remove_drafts(path)  # git would show them, as this folder is not ignored
    echo(defused(path))


def _default_path(project: Project) -> str:
    folder = os.path.normpath(os.path.join(project.root, LOCAL))
    make_ignored_folder(folder)
    return os.path.join(folder, "report.html")


def _chosen_path(output: str) -> str:
    path = os.path.realpath(os.path.expanduser(output))
    is_folder = output.endswith(("/", os.sep))
    if is_folder or (os.path.exists(path) and not os.path.isfile(path)):
        raise AletheiaError(f"{output} is not a file; give --output a name such as report.html")
    return path
