"""The npm package, as Node runs it."""

import subprocess

import numpy as np
import pytest
from programs import Votes, echo
from servers import OWNERS_TOKEN, command, serving

import lutsmith as ls

CONNECT = f"const server = await ls.connect(given.url, {{ token: '{OWNERS_TOKEN}' }});"


def test_withdraw_against_a_server(node, withdraw_file):
    script = """
        const client = await server.downloadClient();
        const fractions = [];
        await client.keygen({ onProgress: (fraction) => fractions.push(fraction) });
        assert.deepEqual(fractions, fractions.toSorted((a, b) => a - b));
        assert.equal(fractions.at(-1), 1);
        const { evaluationKeys } = client;
        const call = async (values, more) =>
          client.decrypt(await server.run(client.encrypt(...values), { evaluationKeys, ...more }));
        await assert.rejects(call([5, 0]), { name: "Raised", kind: "ValueError", message: /not/ });
        const first = await call([4_000_000_000, 250]);
        await server.deleteKeys(evaluationKeys);
        show([first, await call([7, 8], { onProgress() {} })]);
    """
    with serving(withdraw_file) as url:
        assert node(CONNECT + script, url=url) == [[3_999_999_750, True], [7, False]]


def test_refusals_name_their_cause(node, withdraw_file):
    script = """
        await assert.rejects(ls.connect(given.url, { token: "wrong" }), { status: 401 });
        await assert.rejects(ls.connect(given.url, { token: "é" }), /ASCII/);
        const [client, other] = [await server.downloadClient(), await server.downloadClient()];
        assert.throws(() => client.encrypt(1, 2), /no keys yet/);
        await assert.rejects(other.keygen({ signal: AbortSignal.abort() }), { name: "AbortError" });
        await client.keygen();
        for (const [values, cause] of [
          [[1], /takes the encrypted arguments \\(balance, amount\\)/],
          [[1, 65536], /'amount'.*65536.*\\[0, 65535\\]/],
          [[1, 1.5], /'amount'.*1.5/],
          [["1", 1], /'balance'.*string/],
          [[NaN, 1], /not finite/],
          [[2 ** 53, 1], /give a bigint/],
          [[undefined, 1], /undefined/],
        ])
          assert.throws(() => client.encrypt(...values), { name: "ArgumentError", message: cause });
        const sent = client.encrypt(1, 2), { evaluationKeys, secretKey } = client;
        assert.throws(() => other.decrypt(sent), { name: "KeyMismatchError" });
        assert.throws(() => client.decrypt(sent.subarray(0, 90)), { name: "FormatError" });
        assert.throws(() => ls.Client.load(secretKey), /holds a secret key/);
        const foreign = other.encrypt(1, 2);
        await assert.rejects(server.run(foreign, { evaluationKeys }), ls.KeyMismatchError);
        for (const mistake of [
          server.run(sent, { evaluationKeys: secretKey }),
          server.run([sent, secretKey], { evaluationKeys }),
          server.uploadKeys(secretKey),
        ].map((attempt) => assert.rejects(attempt, /hold something else/))) await mistake;
    """
    with serving(withdraw_file) as url:
        node(CONNECT + script, url=url)


def test_every_type_of_argument(node, tmp_path):
    circuit = ls.compile(echo)
    circuit.save(tmp_path / "program")
    np.save(tmp_path / "grid.npy", np.arange(16).reshape(4, 4).astype(np.float16) % 3)
    script = """
        const client = await server.downloadClient();
        await client.keygen();
        fs.writeFileSync(`${given.folder}/secret`, client.secretKey);
        const grids = [
          new ls.ArgumentFile("grid.npy", fs.readFileSync(`${given.folder}/grid.npy`)),
          new ls.ArgumentFile("a.CSV", Buffer.from("\\ufeff" + "0;1;3;2\\r\\n".repeat(4))),
        ];
        const [order, { evaluationKeys }] = [{ colour: "BLUE", count: 5 }, client];
        const [wide, pair] = [2n ** 70n - 1n, Uint8Array.of(3, 0)];
        const sent = [
          client.encrypt(wide, -8, true, -1.25, pair, grids[0], 'a"1', order, null),
          client.encrypt(5, 7n, false, 2, [1, 2], grids[1], "", order, 3),
        ];
        const results = await Promise.all(sent.map((x) => server.run(x, { evaluationKeys })));
        fs.writeFileSync(`${given.folder}/results`, results[0]);
        show(results.map((x) => client.decrypt(x)));
    """
    with serving(tmp_path / "program") as url:
        found = node(CONNECT + script, url=url, folder=tmp_path)
    order = {"colour": "BLUE", "count": 5}
    assert found == [
        [f"{2**70 - 1}n", -8, True, -1.25, [3, 0], 2, 'a"1', order, None],
        ["5n", 7, False, 2, [1, 2], 3, "", order, 3],
    ]
    client = circuit.client
    client.save(tmp_path / "client")
    client = ls.Client.load(tmp_path / "client", tmp_path / "secret")
    wide, *_, word, _, maybe = client.decrypt(ls.Value.load(tmp_path / "results"))
    assert (wide, word, maybe) == (2**70 - 1, 'a"1', None)


@pytest.mark.parametrize("maker", ["javascript", "executable"])
@pytest.mark.parametrize("options", [{}, {"public_key": True}, {"prefer": ["wopbs"]}])
def test_files_pass_both_ways(node, tmp_path, maker, options):
    table = np.random.default_rng(0).integers(0, 16, 64)
    circuit = ls.compile(lambda x: table[x], ls.uint6, **options)
    circuit.build(tmp_path / "tool")
    circuit.client.save(tmp_path / "client")

    def tool(*words):
        return subprocess.check_output(["./tool", *words], cwd=tmp_path, text=True).strip()

    start = """
        process.chdir(given.folder);
        const secretKey = fs.existsSync("secret") ? fs.readFileSync("secret") : undefined;
        const client = ls.Client.load(fs.readFileSync("client"), { secretKey });
    """
    keygen = """
        await client.keygen();
        fs.writeFileSync("secret", client.secretKey);
        fs.writeFileSync("keys", client.evaluationKeys);
    """
    if maker == "javascript":
        node(start + keygen, folder=tmp_path)
    else:
        tool("keygen", "--secret", "secret", "--evaluation", "keys")
    key = "ls.PublicKey.load(client.publicKey.file)" if options.get("public_key") else "client"
    node(f"{start} fs.writeFileSync('first', {key}.encrypt(41));", folder=tmp_path)
    tool("encrypt", "--secret", "secret", "-o", "second", "22")
    for name in ("first", "second"):
        tool("run", "--evaluation", "keys", "-o", f"{name}.out", name)
    assert tool("decrypt", "--secret", "secret", "first.out") == str(table[41])
    ending = "show(client.decrypt(fs.readFileSync('second.out')));"
    assert node(start + ending, folder=tmp_path) == table[22]


def test_a_service_and_its_roles(node, tmp_path):
    ls.compile(Votes, public_key=True).save(tmp_path / "program")
    state = "--state", tmp_path / "state.db"
    script = """
        const client = await server.downloadClient();
        await client.keygen();
        await server.uploadKeys(client.evaluationKeys, { publicKey: client.publicKey });
        const voter = await ls.connect(given.url, { token: given.token });
        assert.deepEqual(voter.about.functions, { vote: ["district"] });
        const key = await voter.function("vote").downloadPublicKey(), clear = { district: "Ünd" };
        const ballot = key.encrypt(true);
        for (const idempotencyKey of ["once", "once", undefined])
          assert.equal(await voter.function("vote").run(ballot, { clear, idempotencyKey }), null);
        await assert.rejects(voter.function("count").run([], { clear }), { status: 403 });
        show(client.function("count").decrypt(await server.function("count").run([], { clear })));
    """
    with serving(tmp_path / "program", *state) as url:
        token = command("token", "add", "ada", "--role", "voter", *state)
        assert node(CONNECT + script, url=url, token=token) == 2
