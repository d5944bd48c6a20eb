"""`lutsmith serve` and its client, on loopback."""

import os
import re
import socket
import subprocess
import time
from contextlib import contextmanager

import httpx
import pytest
from processes import LUTSMITH, Tool

import lutsmith as ls

TOKEN = "sesame"


def scale(x: ls.uint4[2], w: ls.clear(ls.uint3)):
    return x * w, x[0] + 1


def negate(x: ls.uint4):
    return -x


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("served") / "program"
    ls.compile({"scale": scale, "negate": negate}, sanitize=False).save(path)
    return path


@contextmanager
def serving(command):
    environment = {**os.environ, "LUTSMITH_TOKEN": TOKEN}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.fullmatch(r"Serving on (http://127.0.0.1:\d+)\n", process.stderr.readline())[1]
        finally:
            process.terminate()
        assert process.stderr.read() == ""


@pytest.fixture(scope="module")
def url(program):
    limits = ["--max-keys", "2", "--max-queue", "2", "--max-body-bytes", "1000000"]
    with serving([*LUTSMITH, "serve", program, "--port", "0", "--clear", "w=5", *limits]) as url:
        yield url


def new_client(remote):
    client = remote.download_client()
    client.keygen()
    return client


def negated(remote, client, x):
    result = remote["negate"].run(
        client["negate"].encrypt(x), evaluation_keys=client.evaluation_keys
    )
    return client["negate"].decrypt(result)


def http(url, token=TOKEN):
    return httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=False)


@contextmanager
def stalled_upload(url):
    with socket.create_connection(("127.0.0.1", httpx.URL(url).port)) as connection:
        head = f"POST /keys HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {TOKEN}\r\n"
        connection.sendall(f"{head}Content-Length: 9\r\nExpect: 100-continue\r\n\r\n".encode())
        assert b"100 Continue" in connection.recv(100)
        yield connection


def test_a_client_needs_only_the_address_and_the_token(url):
    with ls.RemoteServer(url, TOKEN) as remote:
        client = new_client(remote["scale"])
        for x in ([3, 15], [0, 1]):
            results = remote["scale"].run(client.encrypt(x), evaluation_keys=client.evaluation_keys)
            scaled, first = client.decrypt(results)
            assert (scaled.tolist(), first) == ([5 * x[0], 5 * x[1]], x[0] + 1)


def test_many_rows_come_back_in_order(url):
    with ls.RemoteServer(url, TOKEN)["negate"] as remote:
        client = new_client(remote)
        rows = map(client.encrypt, [3, 0, 15])
        results = remote.run_many(rows, evaluation_keys=client.evaluation_keys)
        assert list(map(client.decrypt, results)) == [-3, 0, -15]


def test_every_route_needs_the_token(url):
    with http(url, "wrong") as stranger:
        for method, path in [
            ("GET", "/client"),
            ("GET", "/program"),
            ("GET", "/metrics"),
            ("GET", "/public-key"),
            ("PUT", "/public-key"),
            ("GET", "/keys/0"),
            ("PATCH", "/keys/0?start=0"),
            ("POST", "/run"),
            ("GET", "/jobs/0"),
            ("GET", "/jobs/0/result"),
            ("DELETE", "/jobs/0"),
            ("POST", "/keys"),
            ("DELETE", "/keys/0"),
            ("POST", "/keys/0/run"),
        ]:
            assert stranger.request(method, path).status_code == 401
    with ls.RemoteServer(url, "wrong") as remote, pytest.raises(ls.ServerError, match="token"):
        remote.download_client()


def test_bad_requests_are_refused_and_disturb_nobody(url):
    with ls.RemoteServer(url, TOKEN) as remote, http(url) as raw:
        client, other = new_client(remote), new_client(remote)
        assert negated(remote, client, 3) == -3
        keys, value = client.evaluation_keys.serialize(), client["negate"].encrypt(1).serialize()
        # The same keys again: once these are deleted, the first client must upload anew.
        own = f"/keys/{raw.post('/keys', content=keys).json()['keys']}"
        run = f"{own}/run?function=negate"
        for path, body, status, cause in [
            (run, value[:-1], 400, "truncated"),
            (run, keys, 400, "holds evaluation keys"),
            (run, value + value, 400, "was given 2"),
            (run, other["negate"].encrypt(1).serialize(), 400, "under key set"),
            (run, bytes(1000001), 413, "at most 1000000 bytes"),
            (run, iter([bytes(600000)] * 2), 413, "at most 1000000 bytes"),
            (f"{own}/run", value, 400, "scale, negate"),
            ("/keys/0/run?function=negate", value, 410, "upload them again"),
            (f"{run}&clear_bytes=-1", value, 400, "clear_bytes"),
            (f"{run}&clear_bytes=2", b"{]" + value, 400, "not JSON"),
            (f"{own}/run?function=scale&clear_bytes=8", b'{"w": 1}', 403, "may not choose"),
            ("/run?function=negate", value, 400, "give evaluation_keys"),
        ]:
            answer = raw.post(path, content=body)
            assert (answer.status_code, cause in answer.json()["message"]) == (status, True)
        assert raw.post("/keys", content=other.evaluation_keys.serialize()).status_code == 201
        third = new_client(remote).evaluation_keys
        assert "limit of 2 key sets" in raw.post("/keys", content=third.serialize()).text
        remote.delete_keys(other.evaluation_keys)
        assert raw.delete(own).status_code == 204
        assert raw.post("/keys", content=keys + b"0").status_code == 413
        assert raw.post("/keys", content=keys[:-1]).json()["error"] == "FormatError"
        with pytest.raises(ls.KeyMismatchError):
            remote["negate"].run(other["negate"].encrypt(1), evaluation_keys=client.evaluation_keys)
        assert negated(remote, client, 15) == -15


def test_the_queue_is_bounded(url):
    with ls.RemoteServer(url, TOKEN) as remote:
        client = new_client(remote)
        with stalled_upload(url):
            assert negated(remote, client, 1) == -1
            with stalled_upload(url), pytest.raises(ls.ServerError, match="queue") as refusal:
                negated(remote, client, 2)
        assert refusal.value.status == 503


def test_stalled_requests_and_idle_keys_make_room(program):
    limits = "max_keys=1, idle_seconds=0.01, stall_seconds=0.5, max_queue=1"
    script = f"""import lutsmith as ls
ls.serve(ls.Server.load({str(program)!r}), port=0, clear={{"w": 1}}, {limits})"""
    with serving([LUTSMITH[0], "-c", script]) as url, ls.RemoteServer(url, TOKEN) as remote:
        with stalled_upload(url) as connection:
            assert b" 408 " in connection.recv(100)
        clients = [new_client(remote), new_client(remote)]
        for x, client in enumerate(clients * 2):
            time.sleep(0.02)
            assert negated(remote, client, x) == -x


def test_clear_arguments_are_checked_at_the_start(program):
    for clear, cause in [({}, "needs its clear argument w"), ({"w": 8}, "outside the range")]:
        with pytest.raises(ls.ArgumentError, match=cause):
            ls.serve(ls.Server.load(program), port=0, clear=clear)


def test_each_function_reads_a_clear_argument_as_its_own_type(tmp_path):
    def difference(type):
        def function(x: type, w: ls.clear(type[2])):
            return w - x

        return function

    circuit = ls.compile(
        {"fine": difference(ls.fixed(62, 4)), "coarse": difference(ls.fixed(62, 1))},
        sanitize=False,
    )
    circuit.save(program := tmp_path / "program")
    (tmp_path / "w.csv").write_text(f"0.3125,{2**60 + 1}")
    command = [*LUTSMITH, "serve", program, "--port", "0", "--clear", f"w=@{tmp_path / 'w.csv'}"]
    circuit.keygen()
    with serving(command) as url, ls.RemoteServer(url, TOKEN) as remote:
        for name, x, place, expected in [
            ("fine", 0, 0, 0.3125),
            ("coarse", 0, 0, 0.5),
            ("coarse", 2**60, 1, 1),
        ]:
            keys = circuit.client.evaluation_keys
            result = remote[name].run(circuit[name].encrypt(x), evaluation_keys=keys)
            assert circuit.decrypt(result)[place] == expected


def test_a_clear_argument_is_given_once(program):
    refusal = Tool(program.parent).refusal("serve program --port 0 --clear w=1 --clear w=2")
    assert "w is given twice" in refusal


def test_another_kind_of_server_is_named(program):
    client = ls.Client.load(program)["negate"]
    client.keygen()
    page = httpx.MockTransport(lambda _: httpx.Response(200, text="<html>"))
    with ls.RemoteServer("http://127.0.0.1", TOKEN) as remote:
        remote._connection.http._transport = page
        with pytest.raises(ls.ServerError, match="not a Lutsmith server"):
            remote.run(client.encrypt(1), evaluation_keys=client.evaluation_keys)


def test_a_malformed_url_is_named():
    with pytest.raises(ls.ArgumentError, match="is not a URL"):
        ls.RemoteServer("http://127.0.0.1:port", "token")


def test_an_exception_travels_with_the_results(tmp_path):
    ls.compile(lambda x: ls.assume(x, 0, 9), ls.uint4).save(tmp_path / "program")
    command = [*LUTSMITH, "serve", tmp_path / "program", "--port", "0"]
    with serving(command) as url, ls.RemoteServer(url, TOKEN) as remote:
        client = new_client(remote)
        result = remote.run(client.encrypt(12), evaluation_keys=client.evaluation_keys)
    with pytest.raises(ValueError, match=r"outside the range \[0, 9\]"):
        client.decrypt(result)
