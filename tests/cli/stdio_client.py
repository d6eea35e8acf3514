"""Launches a server with the official Python SDK, and searches: stdio_client.py QUERY PROGRAM ARGS."""

import json
import sys

import anyio
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client


async def visit(query: str, program: str, *args: str) -> None:
    server = StdioServerParameters(command=program, args=list(args))
    async with Client(stdio_client(server), mode="auto") as client:
        found = await client.call_tool("search", {"query": query})
        title = found.structured_content["results"][0]["title"]
        print(json.dumps({"version": client.protocol_version, "title": title}))


anyio.run(visit, *sys.argv[1:])
