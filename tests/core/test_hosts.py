from ipaddress import ip_address

import pytest

from clawplane.core.errors import Forbidden, InvalidArgument
from clawplane.core.hosts import Pattern, Policy, canonical, is_public


def allows(policy, host, *addresses, port=443):
    host = canonical(host)
    found = [canonical(address) for address in addresses or ["93.184.216.34"]]
    try:
        policy.check_host(host, port)
        policy.check_addresses(host, found if isinstance(host, str) else [host], port)
    except Forbidden:
        return False
    return True


@pytest.mark.parametrize(
    ("written", "host"),
    [
        ("Example.COM.", "example.com"),
        ("bücher.example", "xn--bcher-kva.example"),
        ("\uff45xample\u3002com\u3002", "example.com"),
        *(
            (text, ip_address("127.0.0.1"))
            for text in ("127.1", "0x7f.1", "2130706433", "0177.0.0.1")
        ),
        ("[::FFFF:7f00:1]", ip_address("127.0.0.1")),
        ("[0:0::1]", ip_address("::1")),
    ],
)
def test_a_host_has_one_spelling(written, host):
    assert canonical(written) == host


@pytest.mark.parametrize(
    "written", ["", "a b", "a..b", "a@b", "a.b\n", "[fe80::1%eth0]", "a." * 200]
)
def test_what_is_no_host_is_refused(written):
    with pytest.raises(InvalidArgument):
        canonical(written)


@pytest.mark.parametrize(
    "address",
    [
        *("0.0.0.0", "10.1.2.3", "100.64.0.1", "127.0.0.2", "169.254.169.254", "172.16.0.1"),
        *("192.168.1.1", "192.0.0.192", "198.18.0.1", "224.0.0.1", "240.0.0.1", "168.63.129.16"),
        *("::", "::1", "::7f00:1", "fc00::1", "fe80::1", "fec0::1", "ff02::1", "::ffff:10.0.0.1"),
        *("64:ff9b::a00:1", "64:ff9b:1::1", "2002:a00:1::", "2001::1"),
    ],
)
def test_a_private_address_is_refused_even_when_all_hosts_are_allowed(address):
    everything = Policy(["*"], [])

    assert not allows(everything, address)
    assert not allows(everything, "a.example", "93.184.216.34", address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800::1", "64:ff9b::5db8:d822"])
def test_public_addresses(address):
    assert is_public(ip_address(address))


@pytest.mark.parametrize(
    ("host", "allowed"),
    [
        *((host, True) for host in ("api.example", "carrier.example", "a.b.carrier.example")),
        *((host, False) for host in ("x.api.example", "notcarrier.example", "other.example")),
        *((host, False) for host in ("billing.carrier.example", "BILLING.carrier.example.")),
        ("93.184.216.34", False),
    ],
)
def test_only_what_is_listed_is_allowed_and_deny_wins(host, allowed):
    policy = Policy(["API.example", "*.carrier.example"], ["billing.carrier.example"])

    assert (allows(policy, host), allows(Policy([], []), host)) == (allowed, False)


def test_a_private_address_must_be_listed_itself_with_its_port():
    policy = Policy(["wiki.corp", "10.0.0.5:8080", "192.168.0.0/24", "*.example"], ["8.8.8.8"])

    assert allows(policy, "wiki.corp", "10.0.0.5", port=8080)
    assert not allows(policy, "wiki.corp", "10.0.0.5", port=22)
    assert not allows(policy, "wiki.corp", "10.0.0.6", port=8080)
    assert allows(policy, "192.168.0.9")
    assert not allows(policy, "a.example", "8.8.8.8")


@pytest.mark.parametrize(
    "text", ["https://a.example", "a.example/x", "a.*.example", "a:0", "a:99999", "*.10.0.0.1", ""]
)
def test_a_bad_pattern_is_named(text):
    with pytest.raises(InvalidArgument, match="no pattern"):
        Pattern.parse(text)
