"""`clawplane doctor`."""

import typer

from clawplane.cli.flags import Config, Discover, command
from clawplane.cli.output import print_lines
from clawplane.cli.plane import Plane

app = typer.Typer()


@command(app)
def doctor(plane: Plane, config: Config = None, discover: Discover = True) -> None:
    """Check the config, the stores and each profile, whether or not Clawplane is running."""
    from clawplane.cli.checks import examine

    findings = examine(plane, config, discover)
    ok = all(finding.ok for finding in findings)
    status = 0 if ok else 1
    plane.exit_if_json({"ok": ok, "findings": findings}, status)
    for finding in findings:
        print_lines(f"{'ok  ' if finding.ok else 'FAIL'}  {finding.check}: {finding.detail}")
        if finding.remedy:
            print_lines(f"      {finding.remedy}")
    raise typer.Exit(status)
