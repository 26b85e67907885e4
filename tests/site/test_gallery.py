from playwright.sync_api import expect

from pyrt.library import presets


def test_each_preset_has_a_picture_and_opens_in_the_playground(tab):
    page = tab.go("").page
    cards = page.locator(".swatches .card")
    links = cards.locator("a").evaluate_all("(links) => links.map((a) => a.hash)")
    assert links == [f"#example={name}" for name in presets.NAMES]
    for picture in cards.locator("img").all():
        picture.scroll_into_view_if_needed()
        expect(picture).not_to_have_js_property("naturalWidth", 0)

    cards.first.click()
    expect(page.get_by_role("slider", name="Moss")).to_be_visible()
