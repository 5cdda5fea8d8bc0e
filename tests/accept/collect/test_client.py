import gzip
import shutil
import socket
import ssl
import subprocess
import sys
import threading
import time

import pytest

from assay.accept import Connection
from assay.core import limits
from assay.core.errors import InputError


def test_each_case_is_sent_once_per_pass_with_connection_reuse(serve, run_accept, read_samples):
    server = serve()
    result = run_accept(server, 3, passes=2)
    assert [request["line"] for request in server.seen] == [
        f"GET /?n={index} HTTP/1.1" for index in (0, 1, 2)
    ] * 2
    assert [
        (sample["id"], sample["round"], sample["status"], sample["body"]) for sample in read_samples(result)
    ] == [(f"c{index}", round_number, 200, {"total": 1}) for round_number in (1, 2) for index in range(3)]
    assert len(server.ports) < 6


def test_timeout_covers_a_slowly_sent_body(serve, run_accept, read_samples):
    def send_slowly(request):
        request.reply(b"", Content_Length=100)
        for _ in range(100):
            request.wfile.write(b" ")
            time.sleep(0.05)

    (sample,) = read_samples(run_accept(serve(send_slowly), timeout_ms=300))
    assert (sample["status"], sample["body"]) == ("timeout", None)
    assert sample["ms"] >= 300


@pytest.mark.parametrize("settings", [{}, {"request": {"body": {"n": "{n}"}}}], ids=["GET", "POST"])
def test_dropped_request_is_an_error_and_is_not_resent(serve, run_accept, read_statuses, settings):
    def drop_third_request(request):
        request.close_connection = request.number == 3
        return None if request.number == 3 else {}

    server = serve(drop_third_request)
    assert read_statuses(run_accept(server, 5, **settings)) == [200, 200, "connection_dropped", 200, 200]
    assert len(server.seen) == 5


@pytest.mark.parametrize("concurrency", [1, 8])
@pytest.mark.parametrize("headers", [{}, {"Connection": "close"}], ids=["unannounced", "announced"])
def test_server_that_closes_each_connection_causes_no_errors(
    serve, run_accept, read_statuses, headers, concurrency
):
    def close_after_reply(request):
        request.reply({}, **headers)
        request.close_connection = True
        time.sleep(0.002)

    server = serve(close_after_reply)
    assert read_statuses(run_accept(server, 60, concurrency=concurrency)) == [200] * 60
    assert len(server.seen) == 60


def test_server_that_closes_idle_connections_causes_no_errors(serve, run_accept, read_statuses):
    def close_when_idle(request):
        request.connection.settimeout(0.15)
        return {}

    server = serve(close_when_idle)
    assert read_statuses(run_accept(server, 3, rate=2)) == [200] * 3
    assert len(server.ports) == 3


def test_fixed_rate_does_not_reuse_connections_with_a_short_idle_timeout(serve, run_accept, read_statuses):
    def drop_reused_connection(request):
        if request.connection.gettimeout():
            request.close_connection = True
            return None
        request.connection.settimeout(0.5)
        return {}

    assert read_statuses(run_accept(serve(drop_reused_connection), 3, rate=4)) == [200] * 3


def test_keep_alive_can_be_disabled(serve, run_accept):
    server = serve()
    assert run_accept(server, 4, keep_alive=False).passed
    assert len(server.ports) == 4


def test_refused_connection_is_an_error_and_leaves_other_metrics_without_data(run_accept, read_statuses):
    with socket.socket() as unlistening_socket:
        unlistening_socket.bind(("127.0.0.1", 0))
        result = run_accept(
            f"http://127.0.0.1:{unlistening_socket.getsockname()[1]}",
            2,
            ["error_rate <= 1", "mismatches == 0"],
        )
    assert read_statuses(result) == ["connection_refused"] * 2
    assert [(verdict.observed, verdict.outcome) for verdict in result.criteria] == [
        (1, "pass"),
        (None, "not_measured"),
    ]
    assert not result.passed


def test_redirect_is_not_followed(serve, run_accept, read_statuses):
    server = serve(lambda request: request.reply("", 302, Location="/elsewhere"))
    result = run_accept(server)
    assert read_statuses(result) == [302]
    assert result.report["warnings"] == [
        "1 request got a redirect, which is never followed. Check the base URL."
    ]
    assert len(server.seen) == 1


def test_invalid_responses_have_named_statuses(serve, run_accept, read_statuses, monkeypatch):
    monkeypatch.setattr(limits, "RESPONSE_BYTES", 100_000)

    def send_invalid_response(request):
        request.close_connection = True
        match request.number:
            case 1:
                request.wfile.write(b"hello\r\n\r\n")
            case 2:
                request.reply("{", Content_Length=50)
            case 3:
                request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n" + b" " * 200_000)
            case 4:
                request.reply(gzip.compress(b" " * 5_000_000), Content_Encoding="gzip", Connection="close")
            case 5:
                request.reply(gzip.compress(b'{"total": 1}'), Content_Encoding="gzip")

    result = run_accept(serve(send_invalid_response), 5)
    assert read_statuses(result) == ["bad_response", "connection_dropped", "too_large", "too_large", 200]
    assert result.metrics["mismatches"] == 0


def test_concurrency_is_reached_and_never_exceeded(serve, run_accept):
    barrier, in_flight, in_flight_counts = threading.Barrier(4, timeout=30), set(), []

    def wait_at_barrier(request):
        in_flight.add(request.number)
        in_flight_counts.append(len(in_flight))
        barrier.wait()
        in_flight.remove(request.number)
        return {}

    assert run_accept(serve(wait_at_barrier), 12, concurrency=4).passed
    assert max(in_flight_counts) == 4


def test_fixed_rate_latency_includes_queueing_delay(serve, run_accept, read_samples):
    server = serve(lambda request: time.sleep(0.6 * (request.number == 2)) or {})
    times = [sample["ms"] for sample in read_samples(run_accept(server, 5, rate=20, concurrency=1))]
    assert all(ms >= 600 - 50 * queue_position for queue_position, ms in enumerate(times[1:]))


def test_fixed_rate_keeps_its_schedule_during_a_stall(serve, run_accept):
    arrival_times, last_request_arrived = [], threading.Event()

    def wait_for_last_request(request):
        arrival_times.append(time.monotonic())
        if request.number == 6:
            last_request_arrived.set()
        return {"total": int(last_request_arrived.wait(30))}

    start_time = time.monotonic()
    assert run_accept(serve(wait_for_last_request), 6, ["mismatches == 0"], rate=20).passed
    assert arrival_times[-1] - start_time >= 0.25


def test_proxy_is_used_only_when_configured_explicitly(serve, run_accept, monkeypatch):
    service, proxy = serve(), serve()
    monkeypatch.setenv("http_proxy", proxy.url)
    run_accept(service)
    assert (len(service.seen), proxy.seen) == (1, [])
    run_accept(service, connection=Connection(proxy=proxy.url))
    assert proxy.seen[0]["line"] == f"GET {service.url}/ HTTP/1.1"


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_https_uses_the_ca_bundle_and_client_certificate(
    serve, run_accept, read_statuses, tmp_path, monkeypatch
):
    generate_command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -addext subjectAltName=IP:127.0.0.1"
    )
    for name, key in (("server", "-nodes"), ("client", "-passout pass:open-sesame")):
        command = f"{generate_command} {key} -subj /CN={name} -keyout {name}.key -out {name}.pem"
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    ca, cert, key = (tmp_path / name for name in ("server.pem", "client.pem", "client.key"))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=cert)
    context.load_cert_chain(ca, tmp_path / "server.key")
    server = serve(tls=context)
    assert read_statuses(run_accept(server)) == ["tls_error"]
    assert read_statuses(run_accept(server, 3, connection=Connection(ca))) == [200] * 3
    context.verify_mode = ssl.CERT_REQUIRED
    assert read_statuses(run_accept(server, connection=Connection(ca)))[0] in (
        "tls_error",
        "connection_dropped",
    )
    with pytest.raises(InputError, match="expected CA certificates"):
        run_accept(server, connection=Connection(key))
    export_command = "openssl pkcs12 -export -in client.pem -inkey client.key -out client.pfx"
    passwords = ["-passin", "pass:open-sesame", "-passout", "pass:open-sesame"]
    subprocess.run([*export_command.split(), *passwords], cwd=tmp_path, check=True, capture_output=True)
    identities = [Connection(ca, tmp_path / "client.pfx"), Connection(ca, cert, key)]
    if sys.platform == "win32":
        with pytest.raises(InputError, match=r"only as \.pfx"):
            run_accept(server, connection=identities.pop())
    for identity in identities:
        with pytest.raises(InputError, match="needs ASSAY_CLIENT_KEY_PASSWORD"):
            run_accept(server, connection=identity)
    monkeypatch.setenv("ASSAY_CLIENT_KEY_PASSWORD", "open-sesame")
    for identity in identities:
        assert read_statuses(run_accept(server, connection=identity)) == [200]
