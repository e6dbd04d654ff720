"""Downloads an attachment from an address that a platform gave."""

import httpx

from adapters.base import TooLarge, Unavailable


async def download(url: str, limit: int) -> bytes:
    """Raises `TooLarge` past `limit` bytes. Errors omit the address, as it can hold a token."""
    data = bytearray()
    try:
        async with (
            httpx.AsyncClient(timeout=20, follow_redirects=True, max_redirects=3) as client,
            client.stream("GET", url, headers={"Accept-Encoding": "identity"}) as response,
        ):
            if response.status_code != 200:
                raise Unavailable(f"HTTP {response.status_code}")
            async for piece in response.aiter_raw():
                data += piece
                if len(data) > limit:
                    raise TooLarge
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Unavailable(type(error).__name__) from None
    return bytes(data)
