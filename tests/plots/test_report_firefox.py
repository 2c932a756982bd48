"""The report in Firefox, driven by Marionette. Every address but this machine's is out of its reach."""

import shutil
import socket
from pathlib import Path

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from reports import ASK, mixed, typed, unusual_rows, written

import potential_info as pi

OFFLINE = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.proxy.type": 0,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
}


@pytest.fixture(scope="module")
def model():
    x, y = mixed()
    labels = (y > 1.3).map({True: "yes", False: "<b>no</b>"})
    return pi.PotentialClassifier(n_networks=4, steps=30, random_state=0).fit(x, labels)


@pytest.fixture(scope="module")
def firefox(model, tmp_path_factory):
    """Firefox, with the model's report open."""
    path, folder = shutil.which("firefox-esr") or shutil.which("firefox"), tmp_path_factory.mktemp("firefox")
    if path is None:
        pytest.skip("needs firefox-esr or firefox on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MOZ_DISABLE_NONLOCAL_CONNECTIONS", "1")
        options = {"headless": True, "prefs": OFFLINE, "workspace": str(folder), "gecko_log": str(folder)}
        driver = Marionette(bin=str(Path(path).resolve()), port=port, **options)
    try:
        driver.start_session()
        driver.navigate(written(model, folder))
        Wait(driver, timeout=30).until(lambda _: driver.find_elements(By.CSS_SELECTOR, ".live"))
        yield driver
    finally:
        driver.cleanup()


def find(firefox, selector):
    return firefox.find_element(By.CSS_SELECTOR, selector)


def test_every_figure_is_drawn_and_the_explorer_too(firefox, model):
    figures = firefox.find_elements(By.CSS_SELECTOR, "[id^=matters-]:not(.away) figure, #scores figure")
    assert len(figures) > 4 and find(firefox, "[id^=matters-]:not(.away) .pairs .plot").is_displayed()
    assert all(figure.find_element(By.CSS_SELECTOR, ".plot").rect["height"] > 30 for figure in figures)
    assert model.explain().describe("when: hour") in find(firefox, "#summary").text
    assert firefox.execute_script("return document.querySelector('[data-explorer]').shadowRoot !== null")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("place", [0, 1])
def test_the_class_is_chosen_and_what_if_is_the_card(firefox, model, place):
    firefox.find_elements(By.CSS_SELECTOR, "#class option")[place].click()
    assert find(firefox, "[id^=matters-]:not(.away) h2").text == f"What matters for y = {model.classes_[place]}"
    rows = unusual_rows(mixed()[0])
    answers = [firefox.execute_script(f"return ({ASK})(arguments[0])", [typed(row)]) for _, row in rows.iterrows()]
    expected = model.compress().predict_proba(rows)[:, place]
    assert [float(answer[0]) for answer in answers] == pytest.approx(expected, abs=2e-5)


def test_a_column_is_chosen_and_read_by_mouse_and_keyboard(firefox, model):
    firefox.find_elements(By.CSS_SELECTOR, "#class option")[1].click()
    firefox.find_element(By.XPATH, "//*[@id='any-column']//option[.='size']").click()
    plot, curve = find(firefox, "#any-column .plot"), model.explain().curve("size")["contribution"]
    plot.send_keys(Keys.END)
    read = [find(firefox, "#any-column .readout").text]
    firefox.execute_script("arguments[0].scrollIntoView({block: 'center'})", [plot])
    firefox.actions.sequence("pointer", "mouse").pointer_move(0, 0, origin=find(firefox, "#any-column .dot")).perform()
    read.append(find(firefox, "#any-column .readout").text)
    sizes = [float(text.split()[1].replace("−", "-")) for text in read]
    assert sizes == pytest.approx(list(curve.iloc[[-1, 0]]), abs=1e-3)
