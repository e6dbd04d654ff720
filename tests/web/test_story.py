from playwright.async_api import expect

NOTES = b"# Quokkas\n\nA quokka seems to smile because of the shape of its jaw."


async def test_the_operator_signs_in_uploads_asks_and_opens_the_trace(school, console):
    await school.say(school.tutor, "/help")
    page = await console.page(None)
    await page.goto(f"/signin?code={await console.secret('link')}")
    await page.get_by_role("button", name="Sign in").click()

    await page.get_by_role("link", name="Materials").click()
    file = {"name": "Animals.md", "mimeType": "text/plain", "buffer": NOTES}
    await page.get_by_label("Choose files").set_input_files(file)
    await expect(page.locator("#results")).to_contain_text("Added", timeout=30_000)

    await page.get_by_role("link", name="Classroom").click()
    await page.get_by_label("Message", exact=True).fill("/ask Why does a quokka smile?")
    await page.keyboard.press("Enter")
    await page.get_by_role("log").get_by_text("Source: Animals.md · Quokkas").wait_for()

    await page.get_by_role("link", name="Turns").click()
    await page.get_by_role("link", name="Why does a quokka smile?").click()
    await expect(page.locator("main")).to_contain_text("Animals.md")

    await page.get_by_role("link", name="Account").click()
    await page.get_by_role("button", name="Sign out", exact=True).click()
    await page.get_by_text("You are signed out").wait_for()
    assert (await page.goto("/turns")).status == 401
