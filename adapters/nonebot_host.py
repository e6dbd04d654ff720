"""Runs a nonebot adapter on a driver of its own, without the process-wide `nonebot.init`."""

from typing import Any, TypeVar

import nonebot
from nonebot.adapters import Adapter
from nonebot.config import Config, Env
from nonebot.drivers import Driver, Mixin, combine_driver
from nonebot.log import logger

# Silence nonebot's log, which quotes whole messages and can quote tokens. Ours uses `logging`.
logger.remove()

A = TypeVar("A", bound=Adapter)


class _Hosted(Driver):
    """A driver with no server, routes or signal handlers: Homeroom owns the loop and the port."""

    @property
    def type(self) -> str:
        return "homeroom"

    @property
    def logger(self) -> Any:
        return logger

    def run(self, *args: Any, **kwargs: Any) -> None:
        raise RuntimeError("Homeroom runs the event loop itself.")


def host(adapter: type[A], *mixins: type[Mixin], **settings: Any) -> A:
    """Build `adapter` with nonebot's `settings`. Opens nothing and reads no `.env`.

    `mixins` give it clients, such as `nonebot.drivers.httpx.Mixin`. Start-up hooks are not run,
    so the caller connects. nonebot still takes a setting that is not given from the environment.
    """
    kind: Any = combine_driver(_Hosted, *mixins)
    driver = kind(Env(_env_file=None, environment="prod"), Config(_env_file=None, **settings))
    # An adapter looks its settings up on the global driver, but only while it is being built.
    before, nonebot._driver = nonebot._driver, driver
    try:
        return adapter(driver)
    finally:
        nonebot._driver = before
