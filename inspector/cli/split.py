"""`inspector split`."""

import getpass
from pathlib import Path
from typing import Any

import click

from inspector.base.options import all_options, filled
from inspector.base.verdict import Status
from inspector.cli.options import with_options
from inspector.cli.terminal import FORCE, PATH, SIGN, print_export, progress_bar, say
from inspector.split.building.request import scan_request
from inspector.split.dealing.options import FINDING_OPTIONS, DrawOptions


@click.command("split")
@click.argument("cases", metavar="[DATASET]", type=PATH, required=False)
@click.option("-o", "--output", type=PATH, metavar="DIR", help="A new or empty folder for the data set.")
@FORCE
@with_options(all_options(DrawOptions))
@click.option("--link", is_flag=True, help="Make hard links in place of copies.")
@click.option("--dry-run", is_flag=True, help="Print what the split reaches, and write nothing.")
@click.option("--export", type=PATH, metavar="DIR", help="Also write an export, with the draw in its trail.")
@click.option("--reviewer", metavar="NAME", help="Who answers for the export. Default: your user name.")
@SIGN
@with_options(FINDING_OPTIONS)
def command(
    cases: Path | None, output: Path | None, export: Path | None, dry_run: bool, **options: Any
) -> None:
    """Draw a split with no leak, and write the data set in its own layout.

    DATASET is anything that `scan` reads, with or without partitions. Copies and groups stay together,
    and each label keeps its share. With --time, earlier cases train and later ones test. Exits with 3, and
    writes nothing, while a suspect has no answer.
    """
    # Not at the top, since `inspector --help` imports every command.
    from inspector.review.export import ExportRequest
    from inspector.split.dealing.draw import OpenSuspectError, plan_draw
    from inspector.split.dealing.source import review_of, scan_for_draw
    from inspector.split.dealing.writing import DrawOutput, write_draw

    wanted, place = filled(DrawOptions, options), None
    wanted.shares()
    if not dry_run:
        if output is None:
            raise click.UsageError("Give -o DIR, or --dry-run to see what the split reaches.")
        request = None
        if export is not None:
            request = ExportRequest(
                export, options["reviewer"] or getpass.getuser(), options["key"], options["force"]
            )
        place = DrawOutput(output, request, options["link"], options["force"])
        place.check(scan_request(cases, options).paths)
    with progress_bar() as progress:
        scan = scan_for_draw(cases, options, progress)
    say("\n".join(scan.reading_lines()))
    try:
        with progress_bar() as progress:
            progress("Dealing components")
            draw = plan_draw(scan.state, scan.draft.cases, wanted)
            written = place and write_draw(draw, place, review_of(scan) if export else None, progress)
    except OpenSuspectError as error:
        say(error.message)
        say("Nothing was written. Answer for each suspect, and run the command again.", err=True)
        raise click.exceptions.Exit(int(Status.INCONCLUSIVE)) from error
    say("\n".join([*draw.lines(), *(written.notes if written else ())]))
    for warning in draw.warnings:
        say(f"Warning: {warning}", err=True)
    say(f"Wrote {output}." if written else "Nothing was written.", err=True)
    if export and written and written.export:
        print_export(export, written.export.head, written.export.notes)
