"""Headless LibreOffice."""

from tests.helpers import output_of, program


def convert(profiles, folder, files, to, *, locale="en-US", options=()):
    """Convert `files` with a profile that always recalculates, and return the output folder."""
    program("localc")
    profile = profiles / locale
    (profile / "user").mkdir(parents=True, exist_ok=True)
    settings = [
        ("Office.Calc/Formula/Load", "OOXMLRecalcMode", 0),
        ("Setup/L10N", "ooSetupSystemLocale", locale),
    ]
    items = "".join(
        f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}" oor:op="fuse">'
        f"<value>{value}</value></prop></item>"
        for path, name, value in settings
    )
    (profile / "user" / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    )
    out = folder / f"converted-{locale}"
    command = [program("soffice"), f"-env:UserInstallation={profile.as_uri()}", "--headless"]
    output_of([*command, *options, "--convert-to", to, "--outdir", out, *files], folder)
    return out
