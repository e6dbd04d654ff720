"""Downloads an attachment from an address that a platform gave."""

import asyncio
import ssl

import httpx

from adapters.base import TooLarge, Unavailable

_MAX_REDIRECTS = 3
# QQ's picture host takes only this cipher, which Python leaves out as it has no forward secrecy.
_QQ_PICTURES, _QQ_CIPHER = "multimedia.nt.qq.com.cn", "AES128-GCM-SHA256"


async def download(url: str, limit: int) -> bytes:
    """Raises `TooLarge` past `limit` bytes. Errors omit the address, as it can hold a token."""
    try:
        address = httpx.URL(url)
        # A client for each step, so that no other host is offered the weaker cipher.
        for _ in range(_MAX_REDIRECTS + 1):
            tls = await asyncio.to_thread(_tls_for, address.host)
            async with (
                httpx.AsyncClient(timeout=20, verify=tls) as client,
                client.stream("GET", address, headers={"Accept-Encoding": "identity"}) as response,
            ):
                if not response.next_request:
                    return await _read(response, limit)
                address = response.next_request.url
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Unavailable(type(error).__name__) from None
    raise Unavailable("TooManyRedirects")


def _tls_for(host: str) -> ssl.SSLContext:
    tls = httpx.create_ssl_context()
    if host == _QQ_PICTURES:
        tls.set_ciphers(":".join([*(each["name"] for each in tls.get_ciphers()), _QQ_CIPHER]))
    return tls


async def _read(response: httpx.Response, limit: int) -> bytes:
    if response.status_code != 200:
        raise Unavailable(f"HTTP {response.status_code}")
    data = bytearray()
    async for piece in response.aiter_raw():
        data += piece
        if len(data) > limit:
            raise TooLarge
    return bytes(data)
