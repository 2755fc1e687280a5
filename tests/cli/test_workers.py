async def test_init_writes_a_project_and_doctor_says_what_it_lacks(machine):
    machine.state_dir.mkdir()
    (machine.state_dir / "grpc-address").write_text(machine.env["CLAWPLANE_ADDRESS"])
    config = ("--config", "team/clawplane.toml")

    written, again = [await machine.run("init", "team", "--provider", "claude") for _ in "12"]

    assert ("team/.env" in written.out, "is there already" in again.err) == (True, True)
    assert "$ANTHROPIC_API_KEY, which is not set" in (await machine.run("doctor", *config)).out
    (machine.home / "team/.env").write_text("ANTHROPIC_API_KEY=dummy")
    result = await machine.run("doctor", *config, PATH=str(machine.home), CLAWPLANE_ADDRESS=None)
    assert (result.status, result.out.count("FAIL")) == (1, 1)
    assert "apt install bubblewrap" in result.out


async def test_init_needs_an_address_for_a_provider_that_it_does_not_know(machine):
    result = await machine.run("init", "--provider", "lab", "--model", "m")

    assert ("needs a base_url" in result.err, list(machine.home.iterdir())) == (True, [])
