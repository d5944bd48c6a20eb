# A server for the program file /data/program, which keeps its state beside it:
#   docker build -t lutsmith .
#   docker run -p 8000:8000 -v "$PWD/data:/data" -u "$(id -u)" -e LUTSMITH_TOKEN lutsmith
FROM python:3.13-slim AS build
COPY . /source
RUN python -m venv /opt/lutsmith && /opt/lutsmith/bin/pip install --no-cache-dir "/source[serve]"

FROM python:3.13-slim
COPY --from=build /opt/lutsmith /opt/lutsmith
ENV PATH=/opt/lutsmith/bin:$PATH
RUN useradd --system lutsmith && install -d -o lutsmith /data
USER lutsmith
WORKDIR /data
VOLUME /data
EXPOSE 8000
# It only connects, since the server may speak TLS.
HEALTHCHECK CMD ["python", "-c", "import socket; socket.create_connection(('127.0.0.1', 8000), 3)"]
ENTRYPOINT ["lutsmith"]
CMD ["serve", "program", "--state", "state.db", "--host", "0.0.0.0", "--log"]
