"""LibreOffice, as a second opinion on what we write and a maker of other formats."""

import shutil
import subprocess

import pytest

needs_office = pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice Calc")


def resaved(suffix, *paths):
    """The files as LibreOffice saves them, with their formulas worked out."""
    folder = paths[0].parent / f"office-{suffix}"
    profile = f"-env:UserInstallation={(paths[0].parent / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", suffix, "--outdir", folder]
    subprocess.run([*command, *paths], check=True, capture_output=True)
    return [folder / f"{path.stem}.{suffix}" for path in paths]
