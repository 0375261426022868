"""The peer of a whole request: a server that decodes each message and encodes it again. It prints its port."""

import asyncio
import gc

import msgpack
from websockets.asyncio.server import ServerConnection, serve


async def echo(connection: ServerConnection) -> None:
    """Answer until the client leaves."""
    async for frame in connection:
        await connection.send(msgpack.packb(msgpack.unpackb(frame)))


async def main() -> None:
    """Serve on a free loopback port."""
    async with serve(echo, "127.0.0.1", 0, max_size=None, compression=None) as server:
        print(next(iter(server.sockets)).getsockname()[1], flush=True)
        await server.serve_forever()


gc.freeze()  # As the engine's server does.
gc.set_threshold(200_000)
asyncio.run(main())
