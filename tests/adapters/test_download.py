"""Downloads from a local TLS server that, like QQ's picture host, takes one old cipher."""

import socket
import ssl
from datetime import UTC, datetime, timedelta

import pytest
from aiohttp import web
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from adapters.base import Unavailable
from adapters.download import download

PICTURES, OTHER = "multimedia.nt.qq.com.cn", "other.example"
KEY = rsa.generate_private_key(65537, 2048)


def certificate(path, *hosts):
    name, now = x509.Name.from_rfc4514_string("CN=test"), datetime.now(UTC)
    signed = (
        x509.CertificateBuilder(name, name, KEY.public_key(), 1)
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName(map(x509.DNSName, hosts)), critical=False)
        .sign(KEY, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    key = KEY.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(signed.public_bytes(pem) + key)
    return path


@pytest.fixture
async def serve(tmp_path, monkeypatch):
    """Every name leads to this machine, and no proxy is used."""
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *a, **k: resolve("127.0.0.1", *a, **k))
    monkeypatch.setenv("no_proxy", "*")

    async def answer(request):
        if to := request.query.get("to"):
            raise web.HTTPFound(f"https://{to}:{request.url.port}/")
        return web.Response(body=b"picture")

    app = web.Application()
    app.router.add_get("/", answer)
    await (runner := web.AppRunner(app, access_log=None)).setup()

    async def start(*hosts, trusted=True):
        own = certificate(tmp_path / "own.pem", *hosts)
        if trusted:
            monkeypatch.setenv("SSL_CERT_FILE", str(own))
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.maximum_version = ssl.TLSVersion.TLSv1_2
        tls.set_ciphers("AES128-GCM-SHA256")
        tls.load_cert_chain(own)
        await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
        return runner.addresses[0][1]

    yield start
    await runner.cleanup()


@pytest.mark.skipif(
    any(each["name"] == "AES128-GCM-SHA256" for each in ssl.create_default_context().get_ciphers()),
    reason="This Python offers that cipher to every host, as Debian's does",
)
async def test_only_the_picture_host_is_offered_the_cipher(serve):
    port = await serve(PICTURES, OTHER, f"{PICTURES}.example")
    for path in ("", f"?to={PICTURES}"):
        assert await download(f"https://{PICTURES}:{port}/{path}", 99) == b"picture"
    for host, path in [(OTHER, ""), (f"{PICTURES}.example", ""), (PICTURES, f"?to={OTHER}")]:
        with pytest.raises(Unavailable, match="ConnectError"):
            await download(f"https://{host}:{port}/{path}", 99)


@pytest.mark.parametrize(("named", "trusted"), [(PICTURES, False), (OTHER, True)])
async def test_its_certificate_is_still_checked(serve, named, trusted):
    port = await serve(named, trusted=trusted)
    with pytest.raises(Unavailable, match="ConnectError"):
        await download(f"https://{PICTURES}:{port}/", 99)
