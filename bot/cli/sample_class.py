"""`homeroom serve --sample`: the console on a throwaway sample class."""

import contextlib
import sys
import tempfile
import threading
import webbrowser
from pathlib import Path

from bot.app import Homeroom
from bot.cli.material_commands import add_files
from bot.serve import serve
from bot.settings import Settings
from bot.stores import data_folder
from bot.web.sandbox import PLATFORM, Room
from graph.texts import Texts
from knowledge.library import SAMPLE
from memory.people import credentials
from memory.people.roster import Class


async def add_sample_class(app: Homeroom) -> None:
    services = app.services
    title = Texts(services.language).plain("room_title")
    group = Class(
        f"{PLATFORM}:sample", PLATFORM, "sample", title, services.language, services.timezone
    )
    await services.database.write(Room(group).enrol)
    async for _, problem in add_files(services.library, [SAMPLE], group.id):
        if isinstance(problem, Exception):
            print(problem, file=sys.stderr)


async def serve_sample(settings: Settings) -> None:
    with tempfile.TemporaryDirectory(prefix="homeroom-", ignore_cleanup_errors=True) as folder:
        sample = settings.apart(Path(folder))
        _share_models(settings, sample)

        async def ready(app: Homeroom) -> None:
            await add_sample_class(app)
            services = app.services
            code = await services.database.write(
                credentials.issue, "link", credentials.OPERATOR, services.clock.now()
            )
            link = credentials.link(sample.console_url, code)
            invitation = Texts(sample.language).plain("sample_class_ready", link=link)
            print(f"\n{invitation}\n", flush=True)
            # A text browser would take over the terminal, and a slow one hold up the server.
            threading.Thread(target=_open, args=(link,), daemon=True).start()

        await serve(sample, ready)


def _share_models(settings: Settings, sample: Settings) -> None:
    """Link to the real models folder, if symlinks work, so that downloads outlast the sample."""
    with contextlib.suppress(OSError):
        models = (data_folder(settings) / "models").resolve()
        models.mkdir(exist_ok=True)
        (sample.data_dir / "models").symlink_to(models, target_is_directory=True)


def _open(link: str) -> None:
    with contextlib.suppress(webbrowser.Error):
        browser = webbrowser.get()
        if type(browser) not in (webbrowser.GenericBrowser, webbrowser.Elinks):
            browser.open(link)
