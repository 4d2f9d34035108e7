"""`repairkit mcp`, as the protocol's official client sees it."""

import asyncio
import os
import time
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

FAILING = "an order of 50 ships free"


@asynccontextmanager
async def serving(examples: Path, test: str, *flags: str):
    temporary = examples / "tmp"
    temporary.mkdir()
    server = StdioServerParameters(
        command=os.environ["REPAIRKIT_BINARY"],
        args=["mcp", "cart", "--test", test, *flags],
        env={"TMPDIR": str(temporary), "SHOP_TOKEN": "hush-hush"},
    )
    async with Client(server) as client:
        yield client
    assert not [*temporary.iterdir()]


def test_the_tools_are_listed_and_called_and_edits_are_seen(examples):
    cart, news = examples / "cart/cart.js", []
    before = cart.read_text()

    async def hear(done: float, _total: float | None, message: str | None) -> None:
        news.append((done, message))

    async def talk() -> None:
        async with serving(examples, "node --test") as client:
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == ["locate", "repair", "verify"]
            located = (await client.call_tool("locate", progress_callback=hear)).structured_content
            assert (located["locations"][0]["path"], located["locations"][0]["line"]) == (
                "cart.js",
                17,
            )

            repaired = await client.call_tool("repair", {"budget": 120})
            assert len(repaired.content[0].text) < 8000
            patch = {"patch": repaired.structured_content["patches"][0]["diff"]}
            verified = (await client.call_tool("verify", patch)).structured_content
            assert (verified["status"], verified["mended"]) == ("plausible", [FAILING])
            assert (verified["doubts"], cart.read_text()) == ([], before)

            cart.write_text(before.replace("SHIPPING = 5;", "SHIPPING = 6;"))
            verified = (await client.call_tool("verify", patch)).structured_content
            assert (verified["status"], verified["broken"]) == ("compilable", [])

            for tool, arguments, cause in [
                ("locate", {"test": "touch ran"}, "unknown field `test`"),
                ("verify", {"patch": "nothing"}, "the diff cannot be read"),
            ]:
                refused = await client.call_tool(tool, arguments)
                assert (refused.is_error, cause in refused.content[0].text) == (True, True)

    asyncio.run(talk())
    assert news


def test_a_call_can_be_cancelled_and_the_unpatched_tests_run_once(examples):
    log = examples / "log"
    log.touch()
    test = f"echo >> {log}; grep -q hang cart.js && sleep 600; echo at cart.js:1 $SHOP_TOKEN; false"

    def patch(line: str) -> dict[str, str]:
        return {"patch": f"--- a/cart.js\n+++ b/cart.js\n@@ -0,0 +1 @@\n+{line}\n"}

    async def talk() -> None:
        flags = ("--allow-write", str(log), "--timeout", "600")
        async with serving(examples, test, *flags) as client:
            hanging = asyncio.create_task(client.call_tool("verify", patch("hang();")))
            while len(log.read_text()) < 2 and not hanging.done():
                await asyncio.sleep(0.05)
            hanging.cancel()
            with pytest.raises(asyncio.CancelledError):
                await hanging
            start = time.monotonic()
            verified = (await client.call_tool("verify", patch("go();"))).structured_content
            assert time.monotonic() - start < 60
            assert "__ENV_SHOP_TOKEN__" in verified["failures"][0]["message"]
            assert len(log.read_text()) == 3

    asyncio.run(talk())


def test_locate_runs_the_tests_again_only_after_an_edit(examples):
    log, cart = examples / "log", examples / "cart/cart.js"
    log.touch()

    async def talk() -> None:
        test = f"echo >> {log}; node --test"
        async with serving(examples, test, "--allow-write", str(log)) as client:

            async def locate() -> tuple[int, int]:
                located = (await client.call_tool("locate")).structured_content
                return located["locations"][0]["line"], len(log.read_text())

            line, runs = await locate()
            assert await locate() == (line, runs)
            cart.write_text("\n" + cart.read_text())
            assert await locate() == (line + 1, 2 * runs)

    asyncio.run(talk())
