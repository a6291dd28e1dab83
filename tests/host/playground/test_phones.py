"""The playground on a narrow screen, by touch and by keyboard."""

import pytest
from playwright.sync_api import expect

from .accessibility import NARROW, WIDE

LONG = "".join(f"line_{n} = {n}\n" for n in range(80))
STIRRED = """x, moved = pk.zeros((4, 4, 3)), 0
def frame(now):
    global moved
    if now.pointer.over and moved < 0.75 <= (moved := moved + now.pointer.dy):
        print("stirred")
    return x
pk.animate(frame)
for n in range(12): pk.toggle(f"switch {n}")"""

_IS_CURSOR_CLEAR = """(keyboardTop) => {
  const { x, top, bottom } = getSelection().getRangeAt(0).getBoundingClientRect();
  const isEditor = (y) => document.elementFromPoint(x, y)?.closest(".cm-content");
  return bottom <= keyboardTop && isEditor(top + 1) && isEditor(bottom - 1);
}"""
_SAFARI_KEYBOARD = """(value) => {
  if (value) Object.defineProperty(visualViewport, "height", { value, configurable: true });
  else delete visualViewport.height;
  visualViewport.dispatchEvent(new Event("resize"));
}"""


@pytest.fixture
def phone(visitor):
    files = visitor.page.locator("#workspace")
    visitor.page.set_viewport_size(NARROW)
    expect(files).to_be_hidden()
    yield visitor
    visitor.page.set_viewport_size(WIDE)
    expect(files).to_be_visible()


def swipe(page, box, start, end):
    """Draw a finger down the middle of a box, between two fractions of its height."""
    browser = page.context.new_cdp_session(page)
    browser.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    for step in range(9):
        y = box["y"] + box["height"] * (start + (end - start) * step / 8)
        touch = {"touchPoints": [{"x": box["x"] + box["width"] / 2, "y": y}]}
        browser.send(
            "Input.dispatchTouchEvent", touch | {"type": "touchMove" if step else "touchStart"}
        )
    browser.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    browser.detach()


def test_tab_passes_through_the_editor_until_someone_types(reader):
    keys, code = reader.page.keyboard, reader.editor.text_content()
    reader.editor.focus()
    for key in ("Tab", "Shift+Tab", "Shift+Tab", "Tab", "ArrowDown", "Tab"):
        keys.press(key)
    expect(reader.page.get_by_role("tab", name="Result")).to_be_focused()
    assert reader.editor.text_content() == code

    reader.editor.click()
    keys.press("Tab")
    assert len(reader.editor.text_content()) == len(code) + 4

    reader.page.get_by_role("tab", name="Result").focus()
    reader.write("x")
    for key in ("Tab", "Tab", "Shift+Tab", "Escape", "Tab", "Shift+Tab", "Tab"):
        keys.press(key)
    expect(reader.page.get_by_role("tab", name="Result")).to_be_focused()
    assert reader.editor.text_content() == "    x"


@pytest.mark.slow
def test_the_cursor_stays_clear_of_the_footer_and_the_keyboard(phone):
    page = phone.page
    phone.write(f"{LONG}last")
    page.wait_for_function(_IS_CURSOR_CLEAR, arg=NARROW["height"])
    page.evaluate(_SAFARI_KEYBOARD, 330)
    page.wait_for_function(_IS_CURSOR_CLEAR, arg=330)
    page.evaluate(_SAFARI_KEYBOARD, 0)
    page.set_viewport_size(NARROW | {"height": 280})  # as other browsers make room
    page.wait_for_function(_IS_CURSOR_CLEAR, arg=280)
    expect(page.get_by_role("button", name="Run", exact=True)).to_be_in_viewport(ratio=1)


@pytest.mark.slow
def test_run_shows_the_result_or_the_error_and_its_line(phone):
    phone.run(f"{LONG}pk.show(np.eye(2, dtype=np.uint8))")
    expect(phone.figures).to_be_in_viewport(ratio=1)
    phone.write(f"{LONG}1 / 0")
    phone.editor.press("ControlOrMeta+Home")
    expect(phone.figures).to_be_hidden()
    phone.press("Files")
    assert phone.after(phone.press, "Run") == "failed"
    expect(phone.output.locator(".fault")).to_be_in_viewport(ratio=1)
    expect(phone.editor.locator(".faulty")).to_be_in_viewport(ratio=1)


@pytest.mark.slow
def test_a_finger_stirs_an_animation_and_otherwise_scrolls(phone):
    page, result = phone.page, phone.page.locator("#result")
    phone.run(STIRRED, "animating")
    picture = phone.figures.locator("canvas").bounding_box()
    swipe(page, picture, 0.1, 0.9)
    expect(phone.output).to_have_text("stirred")
    swipe(page, picture, 0.9, 0.1)
    assert result.evaluate("result => result.scrollTop") == 0
    phone.after(phone.press, "Stop", states=["stopped"])
    swipe(page, picture, 0.9, 0.1)
    page.wait_for_function("result => result.scrollTop > 0", arg=result.element_handle())


@pytest.mark.slow
def test_an_exercise_opens_at_its_task_which_needs_no_scrolling(phone):
    phone.choose("threads/05_halo")
    expect(phone.editor.get_by_text("Budget")).to_be_in_viewport(ratio=1)
    assert phone.page.locator(".cm-scroller").evaluate("x => x.scrollWidth <= x.clientWidth")
