"""Signing in, tokens, and what is refused."""

import re
from typing import Annotated

from fastapi import File, UploadFile
from sqlalchemy import select
from typer.testing import CliRunner

from bot.cli import cli
from bot.web.access import COOKIE, Signed
from memory.people import credentials
from memory.privacy import ownership, retention
from tests.support.console import TUTOR

HTML = {"Accept": "text/html"}


def code_in(text):
    return re.search(r"/signin\?code=(\w+)", text)[1]


async def press_sign_in(client, code, **headers):
    offer = await client.get("/signin", params={"code": code})
    form = dict(re.findall(r'name="(code|nonce)" value="(\w+)"', offer.text))
    return await client.post("/signin", data=form, headers=headers)


async def stored(school):
    def everything(sql):
        return {name: sql.execute(select(t)).all() for name, t in ownership.tables().items()}

    return await school.app.services.database.read(everything)


async def test_a_tutors_link_comes_in_private_survives_a_preview_and_works_once(school, console):
    assert "for a class's tutors" in (await school.say(school.student, "/console")).text
    await school.whisper(school.tutor, "/help")
    sent = await school.after(lambda: school.post(school.tutor, "/console"))
    said = {message.chat_id: message.text for message in sent}
    assert "in private" in said[-100] and "code=" not in said[-100]
    code = code_in(said[3])
    assert code not in str(await stored(school))

    preview, browser = await console.client(None), await console.client(None)
    assert "Tutor" in (await preview.get(f"/signin?code={code}")).text
    signed = await press_sign_in(browser, code)

    assert re.search(
        "HttpOnly; Max-Age=1209600; Path=/; SameSite=lax$", signed.headers["set-cookie"]
    )
    assert "Maths" in (await browser.get("/account")).text
    again = await preview.post(
        "/signin", data={"code": code, "nonce": preview.cookies["homeroom_signin"]}
    )
    assert again.status_code == 401 and "has been used" in again.text
    assert (await browser.get(f"/signin?code={code}")).headers["location"] == "/"
    assert code_in((await school.whisper(school.tutor, "/控制台")).text) != code


async def test_another_site_cannot_sign_a_browser_in(console):
    browser, code = await console.client(None), await console.secret("link")
    for form in ({"code": code}, {"code": code, "nonce": "guess"}):
        assert (await browser.post("/signin", data=form)).status_code == 403
    assert (
        await press_sign_in(browser, code, **{"Sec-Fetch-Site": "same-site"})
    ).status_code == 403
    assert COOKIE not in browser.cookies

    proxied = await press_sign_in(browser, code, **{"X-Forwarded-Proto": "https"})
    assert proxied.headers["set-cookie"].endswith("; Secure")


async def test_credentials_expire_and_are_pruned_and_never_exported(school, console):
    database, client = school.app.services.database, await console.client(TUTOR)
    await school.say(school.tutor, "/help")
    await press_sign_in(await console.client(None), await console.secret("link"))
    assert "credentials" not in await database.read(ownership.export, [TUTOR], [])
    code = await console.secret("link")

    school.clock.advance(16 * 60)
    assert (await (await console.client(None)).get(f"/signin?code={code}")).status_code == 401
    assert (await client.get("/account")).status_code == 200
    school.clock.advance(14 * 86400)
    for language, words in [("en", "In a private chat"), ("zh", "私聊机器人")]:
        refused = await client.get("/account", headers=HTML | {"Accept-Language": language})
        assert refused.status_code == 401 and words in refused.text

    await database.write(retention.prune, school.clock.now() + 366 * 86400, 0)
    assert len((await stored(school))["credentials"]) == 1
    assert await database.read(credentials.operator_has_signed_in)


async def test_wrong_secrets_are_throttled_and_lock_nobody_out(school, console):
    guesser, operator = await console.client(None), await console.client()
    wrong = {"Authorization": "Bearer wrong"}
    tries = [(await guesser.get("/metrics", headers=wrong)).status_code for _ in range(11)]
    assert tries == [401] * 10 + [429]
    assert 0 < int((await guesser.get("/signin?code=wrong")).headers["retry-after"]) <= 60

    assert (await operator.get("/metrics")).status_code == 200
    assert (await press_sign_in(guesser, await console.secret("link"))).status_code == 303
    school.clock.advance(60)
    assert (await guesser.get("/metrics", headers=wrong)).status_code == 401


async def test_a_token_is_shown_once_and_only_its_owner_revokes_it(school, console):
    await school.say(school.tutor, "/help")
    client, elsewhere, tutor = [await console.client(who) for who in ("operator",) * 2 + (TUTOR,)]
    made = await client.post("/account/tokens", data={"label": "<script>\0x"})
    token = re.search(r'id="secret">(\w+)', made.text)[1]
    bearer = {"Authorization": f"Bearer {token}"}
    revoke = f"/account/tokens/{credentials.digest(token)[:12]}/revoke"
    listed = (await client.get("/account")).text
    assert token not in listed and "&lt;script&gt;x" in listed and revoke in listed

    assert (await tutor.post(revoke)).status_code == 404
    assert (await client.get("/metrics", headers=bearer)).status_code == 200
    await client.post(revoke)
    assert (await client.get("/metrics", headers=bearer)).status_code == 401

    await client.post("/signout", data={"everywhere": "true"})
    assert (await elsewhere.get("/account")).status_code == 401
    assert (await tutor.get("/account")).status_code == 200
    assert "You are signed out" in (await tutor.post("/signout", follow_redirects=True)).text
    assert (await tutor.get("/account")).status_code == 401


def test_the_operator_gets_links_and_tokens_from_the_command_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given = {"DATA_DIR": "data", "EMBEDDING_MODEL": "none", "PUBLIC_URL": "https://school.test"}

    def run(*arguments):
        env = {f"HOMEROOM_{name}": value for name, value in given.items()}
        return CliRunner().invoke(cli, arguments, env=env)

    assert "https://school.test/signin?code=" in run("signin").stdout
    token = run("token", "--label", "figures").stdout.strip()
    token_id, *_, label = run("token", "--list").stdout.split()
    assert (token_id, label) == (credentials.digest(token)[:12], "figures")
    assert "No token has that id" in str(run("token", "--revoke", "%").exception)
    assert run("token", "--revoke", token_id).exit_code == 0
    assert run("token", "--list").stdout == ""


async def test_bodies_are_bounded_and_faults_are_plain(console, caplog):
    @console.web.post("/test/upload")
    async def upload(viewer: Signed, file: Annotated[UploadFile, File()]):
        return file.size

    @console.web.get("/test/fault")
    async def fault():
        raise KeyError("my diary")

    async def endless():
        for _ in range(3):
            yield b"a=" + b"a" * 2**19 + b"&"

    client, stranger = await console.client(), await console.client(None)
    big = {"file": ("a.txt", b"a" * 2**21)}
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert (await client.post("/test/upload", files=big)).json() == 2**21
    assert (await client.post("/account/tokens", files=big)).status_code == 413
    assert (await stranger.post("/signin", content=endless(), headers=form)).status_code == 413
    # It is not even parsed: this body would be refused as malformed.
    broken = {"Content-Type": "multipart/form-data; boundary=x"}
    assert (await stranger.post("/test/upload", content=b"?", headers=broken)).status_code == 401

    chinese = HTML | {"Accept-Language": "zh"}
    invalid = await client.post("/account/tokens", data={"label": "x" * 61}, headers=chinese)
    assert invalid.status_code == 422 and "最多 60 个字" in invalid.text
    failed = await client.get("/test/fault", headers=HTML)
    assert failed.status_code == 500 and "Something went wrong" in failed.text
    assert "diary" not in failed.text and "content-security-policy" in failed.headers
    errors = [record.getMessage() for record in caplog.records if record.levelname == "ERROR"]
    assert errors == ["A request for /test/fault failed."]
