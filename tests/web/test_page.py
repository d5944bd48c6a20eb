"""The page of `lutsmith serve`, in Chromium."""

import re
from urllib.parse import urlsplit

import httpx
import pandas as pd
import pytest
from playwright.sync_api import expect
from programs import Votes, echo, patients, reviews
from servers import OWNERS_TOKEN, command, serving
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import lutsmith as ls
from lutsmith import ml

expect.set_options(timeout=60_000)


@pytest.fixture
def visit(browser):
    """Opens the page in a new profile, on a phone's screen."""
    pages, problems = [], []

    def signed_in(url, token=OWNERS_TOKEN):
        page = browser.new_page(viewport={"width": 360, "height": 740})
        page.on("dialog", lambda question: question.accept())
        page.on("pageerror", problems.append)
        page.on("console", lambda line: "Content Security" in line.text and problems.append(line))
        page.on("request", lambda sent: url in sent.url or problems.append(sent.url))
        page.goto(url)
        page.get_by_label("Token").fill(token)
        page.get_by_role("button", name="Connect").click()
        pages.append(page)
        return page

    yield signed_in
    for page in pages:
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.close()
    assert problems == []


def run(page, **fields):
    for name, text in fields.items():
        page.get_by_label(name, exact=True).fill(str(text))
    page.get_by_role("button", name="Encrypt and run").click()
    expect(page.locator("#outcome:visible, #error:not(:empty)")).to_be_visible()
    return page.locator("#error").inner_text() or page.locator("#result").inner_text()


def test_withdraw_by_keyboard_and_through_a_restart(visit, withdraw_file, tmp_path):
    with serving(withdraw_file) as url:
        page = visit(url)
        sent = []
        page.on("request", lambda request: sent.append(request.post_data_buffer or b""))
        expect(page.get_by_label("balance")).to_be_focused()
        for key in [*"1000", "Tab", *"250", "Enter"]:
            page.keyboard.press(key)
        expect(page.locator("#result")).to_have_text("[750, true]")
        expect(page.locator("#seen")).to_contain_text(
            re.compile(r"arguments[\d.]+ \w+…( [0-9a-f]{2}){16}")
        )
        assert run(page, amount=0) == "ValueError: <b>nothing</b> to withdraw"

        page.get_by_label("amount").fill("65536")
        page.keyboard.press("Enter")
        assert "65535" in page.get_by_label("amount").evaluate("x => x.validationMessage")

    with serving(withdraw_file, port=urlsplit(url).port):
        assert run(page, balance=7, amount=8) == "[7, false]"
        page.reload()
        expect(page.locator("#key-status")).to_contain_text("is kept in this browser")
        assert run(page, balance=9, amount=8) == "[1, true]"
        with page.expect_download() as download:
            page.get_by_role("button", name="Save the secret key").click()
    secret = download.value.path().read_bytes()
    assert ls.SecretKey.deserialize(secret)
    assert sum(map(len, sent)) > 0
    assert not any(secret[-32:] in body for body in sent)


def test_a_wrong_token_can_be_put_right(visit, withdraw_file):
    with serving(withdraw_file) as url:
        page = visit(url, "wrong")
        expect(page.get_by_role("alert")).to_contain_text("token is missing or wrong")
        page.get_by_label("Token").fill(OWNERS_TOKEN)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", level=1)).to_have_text("withdraw")
        expect(page.locator("#error")).to_be_empty()


def test_each_type_has_its_control(visit, tmp_path):
    ls.compile(echo).save(tmp_path / "program")
    (tmp_path / "grid.csv").write_text("0,1,2,3\n" * 4)
    with serving(tmp_path / "program") as url:
        page = visit(url)
        page.get_by_label("flag").check()
        page.get_by_label("colour").select_option("BLUE")
        page.get_by_label("maybe is None").check()
        fields = {"wide": 2**70 - 1, "small": -3, "real": 0.75, "pair[0]": 1, "pair[1]": 2}
        assert "grid must be JSON" in run(page, **fields, word="<b>", count=4)
        assert "shape (2,), and needs (4, 4)" in run(page, grid="[1, 2]")
        page.get_by_label("grid, from a file").set_input_files(tmp_path / "grid.csv")
        assert "not ASCII" in run(page, word="é")
        assert run(page, word="<b>") == (
            f'[{2**70 - 1}, -3, true, 0.75, [1, 2], 2, "<b>", {{colour: "BLUE", count: 4}}, None]'
        )


def test_each_user_of_a_service_sees_their_own_methods(visit, tmp_path):
    ls.compile(Votes, public_key=True).save(tmp_path / "program")
    state = "--state", tmp_path / "state.db"
    with serving(tmp_path / "program", *state) as url:
        owner = visit(url)
        owner.get_by_label("Function").select_option("count")
        elsewhere = visit(url)  # Before the service has keys.
        elsewhere.get_by_label("Function").select_option("count")
        with owner.expect_download() as download:
            assert run(owner, district="north") == "0"

        voter = visit(url, command("token", "add", "ada", "--role", "voter", *state))
        voter.get_by_label("ballot").check()
        assert voter.get_by_label("Function").locator("option").all_inner_texts() == ["vote"]
        assert run(voter, district="north").startswith("Only the owner")

        assert "Choose the file of its secret key" in run(elsewhere, district="north")
        elsewhere.get_by_label("Use a saved secret key").set_input_files(download.value.path())
        expect(elsewhere.locator("#key-status")).to_contain_text("is kept in this browser")
        assert run(elsewhere) == "1"
        elsewhere.get_by_role("button", name="Forget it").click()
        expect(elsewhere.locator("#key-status")).to_contain_text("Choose the file")
        assert "Choose the file of its secret key" in run(elsewhere)


def test_a_model_takes_raw_features_by_name(visit, tmp_path):
    rows, labels = patients()
    columns = make_column_transformer((OneHotEncoder(), ["ward"]), remainder=SimpleImputer())
    model = make_pipeline(columns, DecisionTreeClassifier(max_depth=3)).fit(rows, labels)
    ml.compile(model, rows).server.save(tmp_path / "program")
    row = rows[rows.isna().any(axis=1)][:1]
    with serving(tmp_path / "program") as url:
        page = visit(url)
        page.get_by_label("ward").select_option(row["ward"].item())
        expect(page.get_by_label("<i>level</i>")).to_be_visible()
        answer = run(page, age=row["age"].item(), dose=row["dose"].item())
    assert answer.splitlines()[0] == model.predict(row)[0]


def test_a_text_feature_stays_text(visit, tmp_path):
    texts, labels = reviews()
    rows = pd.DataFrame({"review": texts, "stars": 3.0})
    columns = make_column_transformer((CountVectorizer(), "review"), remainder="passthrough")
    model = make_pipeline(columns, DecisionTreeClassifier(random_state=0)).fit(rows, labels)
    ml.compile(model, rows, bits=2).server.save(tmp_path / "program")
    with serving(tmp_path / "program") as url:
        page = visit(url)
        for review in ["007", "", "<b>DULL</b>\nplot"]:
            answer = run(page, review=review, stars=3)
            assert answer.splitlines()[0] == model.predict(rows[:1].assign(review=review))[0]


def test_only_the_named_origins_may_call(withdraw_file):
    def allowed(url, origin):
        asked = {"Origin": origin, "Access-Control-Request-Method": "PATCH"}
        answer = httpx.options(f"{url}/program", headers=asked, trust_env=False)
        return answer.headers.get("Access-Control-Allow-Origin")

    with serving(withdraw_file) as url:
        assert allowed(url, "https://a.example") is None
        for path in ("/", "/web/src/worker.js"):
            policy = httpx.get(url + path, trust_env=False).headers["Content-Security-Policy"]
            assert policy.startswith("default-src 'none'")
    with serving(withdraw_file, "--allow-origin", "https://A.example:443/") as url:
        assert allowed(url, "https://a.example") == "https://a.example"
        assert allowed(url, "https://b.example") is None
    refused = command("serve", withdraw_file, "--port", 0, "--allow-origin", "*", status=1)
    assert "a scheme and a host" in refused
