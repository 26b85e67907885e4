"""A parameter that names one of the user's images."""

from driver import unpacked

from tests.playground.test_files import grey

CODE = """\
import pyrt
VIEW = "flat"
def texture(p, logo: pyrt.ImageTexture | None = None):
    return logo(p.uv) if logo else 0.75
"""


def test_a_dropped_image_is_used_at_once_and_a_link_gets_it_only_when_asked(playground):
    playground.load(CODE)
    playground.add({"dark.png": grey(0)})  # before Run
    playground.run()
    assert playground.grey() == 0
    playground.add({"light.png": grey(255)})
    menu = playground.control("Logo")
    playground.until(menu).to_have_value("light.png")
    assert playground.grey() == 1
    assert menu.locator("option").all_inner_texts() == ["None", "dark.png", "light.png"]
    menu.select_option("dark.png")
    assert playground.grey() == 0

    playground.button("Export").click()
    assert playground.export("Python")[1].decode() == CODE.replace("= None", '= "dark.png"')
    playground.until(playground.tray).to_contain_text("Keep dark.png beside it.")
    playground.page.keyboard.press("Escape")

    link = playground.share()
    assert unpacked(link)["values"] == {"logo": "dark.png"}
    playground.load(CODE + "# theirs", values={"logo": "dark.png"})
    playground.until(playground.page.locator(".lacking")).to_contain_text("the picture dark.png")
    playground.run()
    assert playground.grey() == 0.75 and playground.files() == []
    playground.button("Use your files here").click()
    assert playground.grey() == 0
    playground.button("Remove dark.png").click()
    assert playground.grey() == 0.75 and playground.stored()[0]["values"] == {}
