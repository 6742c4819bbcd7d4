import asyncio
import os

from mcp import Client, StdioServerParameters

from rigs import BIN, CITED, QUESTION


def test_the_official_client(repo, tmp_path):
    environment = os.environ | {"HOME": str(tmp_path)}
    server = StdioServerParameters(command=str(BIN / "fastcontext"), args=["mcp"], cwd=repo, env=environment)

    async def talk():
        async with Client(server) as client:
            [tool] = (await client.list_tools()).tools
            assert (tool.name, tool.annotations.read_only_hint) == ("explore", True)
            assert list(tool.input_schema["properties"]) == ["query", "repo"]
            assert not (tmp_path / "cache").exists()

            async def explore(**arguments):
                result = await client.call_tool("explore", arguments)
                return result.is_error, result.content[0].text

            return [
                await explore(query=QUESTION, repo="/no/such/folder"),
                await explore(query=QUESTION, repo="~"),
                await explore(query="zxqvw"),
                await explore(query=QUESTION, repo=str(repo)),
            ]

    missing, home, nothing, found = asyncio.run(talk())
    assert (missing[0], "is not a folder" in missing[1]) == (True, True)
    assert (home[0], "absolute path" in home[1]) == (True, True)
    assert (nothing[0], "Name an identifier" in nothing[1]) == (False, True)
    assert (found[0], f"{repo}/{CITED}" in found[1]) == (False, True)
