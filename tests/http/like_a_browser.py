"""Follows the stream s over TLS with another implementation of WebSocket.

It logs in by a subprotocol, as a script in a browser must.
usage: like_a_browser.py PORT CERTIFICATE USER:PASSWORD
"""

import asyncio
import base64
import http.client
import json
import ssl
import sys

import websockets

ROWS = 20_000


def post_rows(port, tls, login):
    connection = http.client.HTTPSConnection("127.0.0.1", port, context=tls)
    body = json.dumps([{"id": n} for n in range(ROWS)])
    headers = {"Authorization": "Basic " + base64.b64encode(login).decode()}
    connection.request("POST", "/v1/streams/s", body, headers)
    assert json.load(connection.getresponse()) == {"rows": ROWS, "notices": []}


async def follow(port, tls, login):
    token = base64.urlsafe_b64encode(login).decode().rstrip("=")
    async with websockets.connect(
        f"wss://127.0.0.1:{port}/v1/subscribe/s",
        ssl=tls,
        origin=f"https://127.0.0.1:{port}",
        subprotocols=["freshet", "basic." + token],
    ) as socket:
        assert socket.subprotocol == "freshet"
        assert json.loads(await socket.recv())["type"] == "columns"
        post_rows(port, tls, login)
        for n in range(ROWS):
            assert json.loads(await socket.recv())["row"] == {"id": n}
        await (await socket.ping(b"still there?"))
    assert socket.close_code == 1000, socket.close_code


if __name__ == "__main__":
    context = ssl.create_default_context(cafile=sys.argv[2])
    asyncio.run(follow(int(sys.argv[1]), context, sys.argv[3].encode()))
