"""A compressed body is read whole, in bounded memory, or is a fault."""

import gzip
import tracemalloc
import zlib
from pathlib import Path

import pytest

from tests.connecting.apis import command
from tests.support.streams import DONE, THERMOS_CASE, event, thermoses

REPLY = event("trace", {"padding": "x" * 200_000}) + thermoses()
PACKED = gzip.compress(REPLY)


def sending(body, encoding):
    return lambda call: call.reply(body, Content_Encoding=encoding)


def unfinished(body):
    packer = zlib.compressobj(wbits=31)
    return packer.compress(body) + packer.flush(zlib.Z_SYNC_FLUSH)


def staying_open(call):
    call.begin(Content_Encoding="gzip")
    call.send(unfinished(REPLY))
    call.wait()


def init(cli, url):
    Path("request.txt").write_text(command(url, {"question": THERMOS_CASE["question"]}), encoding="utf-8")
    return cli("init", "--curl", "request.txt")


WHOLE = {
    "gzip": sending(PACKED, "GZIP"),
    "byte by byte": sending([bytes([byte]) for byte in PACKED], "gzip"),
    "twice": sending(gzip.compress(zlib.compress(REPLY)), "deflate, gzip"),
    "bare deflate": sending(zlib.compress(REPLY, wbits=-15), "deflate"),
    "two members": sending(gzip.compress(REPLY[:-150]) + gzip.compress(REPLY[-150:]) + b"\0", "gzip"),
    "a charset": sending(REPLY, "utf-8"),
    "left open": staying_open,
}
BROKEN = {
    "cut between events": (sending(unfinished(REPLY.removesuffix(DONE)), "gzip"), "cut_socket"),
    "cut after the marker": (sending(PACKED[:-4], "gzip"), "cut_socket"),
    "wrong checksum": (sending(PACKED[:-8] + bytes(8), "gzip"), "compression"),
    "brotli": (sending(b"\x1b\x00", "br"), "compression"),
    "many layers": (sending(PACKED, ", ".join(["gzip"] * 50)), "compression"),
}


@pytest.mark.parametrize("answer", WHOLE.values(), ids=WHOLE)
def test_a_whole_body_is_read(answer, run, serve):
    assert run(THERMOS_CASE, "--url", serve(answer).url, toml="[reply]\nwait_after_end = 0.2").code == 0


@pytest.mark.parametrize(("answer", "kind"), BROKEN.values(), ids=BROKEN)
def test_a_broken_one_is_a_fault(answer, kind, run, cli, serve):
    url = serve(answer).url
    assert init(cli, url).code != 0
    assert run(THERMOS_CASE, "--url", url, "--retries", 0).result["turns"][0]["exchange"]["fault"]["kind"] == kind


def test_a_small_body_that_unpacks_to_a_huge_one_takes_little_memory(cli, serve):
    packer = zlib.compressobj(wbits=31)
    inner = b"".join([packer.compress(b": "), *(packer.compress(b"x" * 2**20) for _ in range(256)), packer.flush()])
    url = serve(sending(gzip.compress(inner), "gzip, gzip")).url
    tracemalloc.start()
    try:
        outputs = [cli("ask", "hello", "--url", url).output, init(cli, url).output]
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert all("size limit" in output for output in outputs)
    assert peak < 128 * 2**20
