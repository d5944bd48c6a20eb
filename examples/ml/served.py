"""A random forest behind `lutsmith serve`, and a client that never shows it a measurement."""

import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

import lutsmith as ls
from lutsmith import ml


def publish(folder: Path) -> None:
    iris = load_iris()
    model = RandomForestClassifier(20, max_depth=3, random_state=0)
    private = ml.compile(model.fit(iris.data, iris.target_names[iris.target]), iris.data)
    private.server.save(folder / "iris.server")


def ask(url: str, token: str) -> None:
    with ls.RemoteServer(url, token) as server:
        client = server.download_client()
        client.keygen()
        flowers = client.encrypt([[5.0, 3.4, 1.5, 0.2], [6.7, 3.0, 5.6, 2.2]])
        results = server.run_many(flowers, evaluation_keys=client.evaluation_keys)
    print(*client.decrypt(results))


def main(folder: Path) -> None:
    publish(folder)
    token = secrets.token_hex()
    command = [sys.executable, "-m", "lutsmith", "serve", folder / "iris.server", "--port", "0"]
    environment = {**os.environ, "LUTSMITH_TOKEN": token}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            ask(server.stderr.readline().split()[-1], token)
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
