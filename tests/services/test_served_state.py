"""`lutsmith serve --state`, with its users, jobs and operators."""

import json
import resource
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import crashes
import httpx
import pytest
from servers import OWNERS_TOKEN, command, serving, start

import lutsmith as ls


def http(url, token=OWNERS_TOKEN):
    return httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=False)


def add_token(state, name, *roles):
    return command("token", "add", "--state", state, name, *(f"--role={role}" for role in roles))


@pytest.fixture(scope="module")
def served(bank, tmp_path_factory):
    """The folder and the URL of a bank that has its keys."""
    folder = tmp_path_factory.mktemp("served")
    bank.save(folder / "program")
    options = "--state", folder / "db", "--log"
    with open(folder / "log", "w") as log, serving(folder / "program", *options, stdout=log) as url:
        with ls.RemoteServer(url, OWNERS_TOKEN) as owner:
            with pytest.raises(ls.KeyMismatchError, match="has no keys yet"):
                owner["fee_total"].run()
            owner.upload_keys(bank.client.evaluation_keys, bank.client.public_key)
        yield folder, url


def ask(bank, url, name, *values, **public):
    with ls.RemoteServer(url, OWNERS_TOKEN)[name] as owner:
        return bank[name].decrypt(owner.run(bank.client[name].encrypt(*values), **public))


def test_a_user_calls_what_the_role_allows_as_the_tokens_name(bank, served):
    folder, url = served
    token = add_token(folder / "db", "Zoë O'Hara", "customer")
    ask(bank, url, "deposit", 50, account="Zoë O'Hara")
    with ls.RemoteServer(url, token) as user:
        amount = user["transfer"].download_public_key().encrypt(amount=20)
        assert user["transfer"].run(amount, to="bo\n") is None
        job = user["transfer"].submit(amount, to="bo\n")
        assert job.result() is None
        for attempt, cause in [
            (lambda: user["balance"].run(account="bo"), "so may not call balance"),
            (lambda: user["transfer"].run(amount, to="x", caller="ann"), "may not choose"),
            (lambda: user["transfer"].run(*[amount] * 9, to="x"), "may have at most"),
            (lambda: user._send(bank.client.evaluation_keys), "only the owner"),
        ]:
            with pytest.raises(ls.ServerError, match=cause):
                attempt()
        assert http(url, token).get("/program").json()["functions"] == {"transfer": ["to"]}
        assert http(url).get(f"/jobs/{job.name}").status_code == 404
        assert "Zoë O'Hara\tcustomer\t" in command("token", "list", "--state", folder / "db")
        command("token", "revoke", "--state", folder / "db", "Zoë O'Hara")
        with pytest.raises(ls.ServerError, match="token is missing or wrong"):
            user["transfer"].run(amount, to="bo\n")
    assert ask(bank, url, "balance", account="bo\n") == 40
    for file in folder.iterdir():
        assert token.encode() not in file.read_bytes()


def test_tokens_are_managed_with_clear_errors(tmp_path):
    state = tmp_path / "db"
    assert "does not exist" in command("token", "list", "--state", state, status=1)
    add_token(state, "ann")
    for words, cause in [
        (["add", "ann"], "has a token already"),
        (["add", "owner"], "only a token with the role owner"),
        (["add", "a\tb"], "printable"),
        (["revoke", "bo"], "no token for 'bo'"),
    ]:
        assert cause in command("token", *words, "--state", state, status=1)


def test_a_repeated_request_happens_once(bank, served):
    amount = bank.client["deposit"].encrypt(7)
    with ls.RemoteServer(served[1], OWNERS_TOKEN)["deposit"] as owner:
        for _ in range(2):
            owner.run(amount, account="once", idempotency_key="first deposit")
    assert ask(bank, served[1], "balance", account="once") == 7


def test_a_service_keeps_its_keys_for_good(bank, served):
    with ls.RemoteServer(served[1], OWNERS_TOKEN) as owner:
        (other := owner.download_client()).keygen()
        with pytest.raises(ls.KeyMismatchError, match="is encrypted under key set"):
            owner["fee_total"].run(evaluation_keys=other.evaluation_keys)
        with pytest.raises(ls.KeyMismatchError, match="is encrypted under key set"):
            owner.upload_keys(bank.client.evaluation_keys, other.public_key)
        for attempt in (owner._send, owner.delete_keys):
            with pytest.raises(ls.ServerError, match="for good"):
                attempt(other.evaluation_keys)


def test_a_backup_taken_while_serving_opens(bank, served, tmp_path):
    (folder, url), copy = served, tmp_path / "copy"
    ask(bank, url, "deposit", 9, account="saved")
    command("backup", "--state", folder / "db", "-o", copy)
    ask(bank, url, "deposit", 9, account="saved")
    with bank.server.open(copy) as state:
        assert bank["balance"].decrypt(state["balance"].run(account="saved")) == 9
    assert "exists already" in command("backup", "--state", folder / "db", "-o", copy, status=1)
    for precious in (folder / "db", folder / "program"):
        command("backup", "--state", folder / "db", "-o", precious, "--force", status=1)
    command("backup", "--state", folder / "db", "-o", copy, "--force")
    assert copy.stat().st_mode & 0o777 == 0o600

    with bank.server.open(copy) as state:
        state["deposit"].run(bank["deposit"].encrypt(1), account="only in the copy")
    again = "backup", "--state", folder / "db", "-o", copy, "--force"
    assert "not an unchanged copy" in command(*again, status=1)
    copy.rename(f"{copy}-wal")
    assert "has left its log" in command(*again, status=1)


def test_a_secret_key_in_place_of_the_public_one_is_not_sent(bank):
    server = ls.RemoteServer("http://127.0.0.1:8000", OWNERS_TOKEN)
    server._connection = None  # Any request would now fail in another way.
    with pytest.raises(ls.ArgumentError, match="must be a PublicKey, not SecretKey"):
        server.upload_keys(bank.client.evaluation_keys, bank.client.secret_key)


def test_operators_see_health_metrics_a_schema_and_a_log(bank, served):
    folder, url = served
    ask(bank, url, "balance", account="a private name")
    with http(url, "a-wrong-token") as stranger:
        assert stranger.get("/health").json() == {"status": "ok"}
        assert "idempotency-key" in json.dumps(stranger.get("/openapi.json").json()["paths"])
        assert stranger.get("/keys/a-wrong-token").status_code == 401
    assert http(url, add_token(folder / "db", "nosy")).get("/metrics").status_code == 403
    metrics = http(url, add_token(folder / "db", "probe", "monitor")).get("/metrics").text
    assert 'lutsmith_calls_total{function="balance",state="done"}' in metrics
    log = (folder / "log").read_text()
    assert '"route": "/run", "status": 200' in log and '"user": "owner"' in log
    for secret in (OWNERS_TOKEN, "a-wrong-token", "a private name"):
        assert secret not in log + metrics


def test_a_full_disk_is_named_and_changes_nothing(counter, tmp_path):
    counter.save(program := tmp_path / "program")
    counter.server.open(tmp_path / "db", counter.client.evaluation_keys).close()
    process, url = start(program, "--state", tmp_path / "db")
    with process:
        try:
            ask(counter, url, "add", True, row=1)
            _, hard = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, hard))
            with pytest.raises(ls.StateError, match="cannot use db: disk"):
                ask(counter, url, "add", True, row=1)
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (hard, hard))
            assert ask(counter, url, "read", row=1) == (1, 1)
        finally:
            process.kill()


def test_each_acknowledged_call_happens_once_though_the_server_is_killed(tmp_path):
    calls, interrupted = crashes.survives(5, tmp_path)
    assert calls >= 5 and interrupted >= 5


def endless(x: ls.uint8, k: ls.uint8):
    for _ in range(100_000):
        x = (5 * x + k) % 256
    return x


def scaled(x: ls.uint3, w: ls.clear(ls.uint2[2])):
    return x * w


@pytest.fixture(scope="module")
def stateless(tmp_path_factory):
    circuit = ls.compile({"endless": endless, "scaled": scaled}, sanitize=False)
    circuit.save(program := tmp_path_factory.mktemp("stateless") / "program")
    circuit.keygen()
    return circuit, program


def run_scaled(circuit, remote, **clear):
    keys, client = circuit.client.evaluation_keys, circuit.client["scaled"]
    result = remote["scaled"].run(client.encrypt(3), evaluation_keys=keys, **clear)
    return client.decrypt(result).tolist()


def running_jobs(url):
    return float(
        http(url).get("/metrics").text.split('lutsmith_jobs{state="running"}')[1].split()[0]
    )


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_keys_are_sent_once_and_in_parts_across_restarts(stateless, tmp_path):
    circuit, program = stateless
    file, options = circuit.client.evaluation_keys.serialize(), ("--state", tmp_path / "db")
    path = f"/keys/{file[48:80].hex()}"
    with serving(program, *options, "--allow-clear=w") as url, http(url) as raw:
        for at, received in [(0, 1000), (0, 1000), (5000, 1000), (1000, 2000)]:
            answer = raw.patch(path, params={"start": at}, content=file[at : at + 1000])
            assert answer.json() == {"received": received, "size": len(file), "complete": False}
    sent = []
    for w in ([1, 2], [3, 0]):
        with (
            serving(program, *options, "--allow-clear=w") as url,
            ls.RemoteServer(url, OWNERS_TOKEN) as remote,
        ):
            hooks = remote._connection.http.event_hooks["request"]
            hooks.append(lambda r: r.method == "PATCH" and sent.append(len(r.content)))
            assert run_scaled(circuit, remote, w=w) == [3 * x for x in w]
            with pytest.raises(ls.ArgumentError, match="takes the clear argument w"):
                run_scaled(circuit, remote)
            with pytest.raises(ls.ArgumentError, match="argument"):
                run_scaled(circuit, remote, w=f"@{program}")
    assert sum(sent) == len(file) - 2000


def test_a_user_with_endless_calls_holds_nobody_up(stateless, tmp_path):
    (circuit, program), keys = stateless, stateless[0].client.evaluation_keys
    token, values = add_token(tmp_path / "db", "other"), circuit["endless"].encrypt(1, 2)
    options = "--state", tmp_path / "db", "--clear=w=[1,2]", "--max-queue=5"
    with serving(program, *options) as url, ls.RemoteServer(url, OWNERS_TOKEN) as greedy:
        jobs = [greedy["endless"].submit(values, evaluation_keys=keys) for _ in range(5)]
        with pytest.raises(ls.ServerError, match="your queue of 5 is full"):
            run_scaled(circuit, greedy)
        with ls.RemoteServer(url, token) as other:
            assert run_scaled(circuit, other) == [3, 6]
        wait_until(lambda: greedy.job(jobs[0].name).status()[1] > 0)
        assert [job.status()[0] for job in jobs] == ["running"] * 2 + ["waiting"] * 3
        assert all(job.cancel() for job in reversed(jobs))
        with pytest.raises(ls.ServerError, match="was cancelled"):
            jobs[0].result()

        with socket.create_connection(("127.0.0.1", httpx.URL(url).port)) as connection:
            body, path = (
                b"".join(x.serialize() for x in values),
                next(iter(greedy._uploads.values())),
            )
            head = f"POST {path[0]}/run?function=endless HTTP/1.1\r\nHost: x\r\n"
            head += f"Authorization: Bearer {OWNERS_TOKEN}\r\nContent-Length: {len(body)}\r\n\r\n"
            connection.sendall(head.encode() + body)
            wait_until(lambda: running_jobs(url) == 1)
        wait_until(lambda: running_jobs(url) == 0)


def test_a_stop_lets_calls_in_hand_end(bank, served, tmp_path):
    command("backup", "--state", served[0] / "db", "-o", state := tmp_path / "db")
    amount = bank.client["deposit"].encrypt(1)
    with serving(served[0] / "program", "--state", state) as url:
        owner = ls.RemoteServer(url, OWNERS_TOKEN)["deposit"]
        for _ in range(4):
            owner.submit(amount, account="late")
    assert not Path(f"{state}-wal").exists()
    with bank.server.open(state) as reopened:
        assert bank["balance"].decrypt(reopened["balance"].run(account="late")) == 4


def test_a_request_on_a_closed_connection_is_sent_again():
    answers = [httpx.RemoteProtocolError("closed"), httpx.Response(204)]
    keys = []

    def answer(request):
        keys.append(request.headers["idempotency-key"])
        if isinstance(next_answer := answers.pop(0), Exception):
            raise next_answer
        return next_answer

    with ls.RemoteServer("http://127.0.0.1", OWNERS_TOKEN) as remote:
        remote._connection.http._transport = httpx.MockTransport(answer)
        assert remote.run() is None
    assert keys == [keys[0]] * 2


def test_tls_is_checked_at_both_ends(stateless, tmp_path):
    (circuit, program), certificate, key = stateless, tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=x -addext subjectAltName=IP:127.0.0.1"
    words = [shutil.which("openssl"), *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(words, check=True, capture_output=True)
    options = "--clear=w=[1,2]", "--certificate", certificate, "--private-key"
    assert "in PEM" in command("serve", program, *options, certificate, status=1)
    with serving(program, *options, key) as url:
        with ls.RemoteServer(url, OWNERS_TOKEN, certificate=certificate) as remote:
            assert run_scaled(circuit, remote) == [3, 6]
        with pytest.raises(ls.ServerError, match="certificate verify failed"):
            ls.RemoteServer(url, OWNERS_TOKEN).download_client()


@pytest.mark.parametrize(
    ("name", "last_line"),
    [
        ("election", "north: 2 of 3 for; south: 0 of 1 for"),
        ("auction_house", "bo wins the clock, and pays 1200"),
        ("hidden_store", "key 7: 1999; key 42: 500; key 8: None"),
    ],
)
def test_an_example_runs_from_one_command(name, last_line):
    script = Path(__file__).parents[2] / "examples/services" / f"{name}.py"
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == last_line
