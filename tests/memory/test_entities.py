from tests.clients import Api

SCHEMA = {"type": "object", "properties": {"age": {"type": "integer"}}, "required": ["age"]}


async def put(api, kind, name, **fields):
    return (await api.intent("entity-set", type=kind, name=name, **fields))["entity"]


async def test_a_type_and_a_name_mean_one_entity_and_changes_are_merged(api):
    first = await put(api, "person", "Ann Lee", metadata={"a": 1, "b": 2}, content="Notes")

    again = await put(api, "Person", "ann lee", metadata={"a": None, "c": 3})

    assert again == first | {"name": "ann lee", "metadata": {"b": 2, "c": 3}}
    slugs = [(await put(api, "language", name))["slug"] for name in ("C", "C++", "1984", "北京")]
    assert slugs == ["c", "c-language", "1984-language", "北京"]


async def test_entities_are_listed_by_name_type_parent_and_metadata(api):
    async def names(**query):
        return [e["name"] for e in await api.pages("memory/entities", "entities", limit=1, **query)]

    await put(api, "team", "Shipping")
    await put(api, "person", "Bo Berg", parent="shipping", metadata={"role": "driver"})
    await put(api, "person", "Annika")

    assert await names() == ["Annika", "Bo Berg", "Shipping"]
    assert await names(q="Who is ann?") == ["Annika"]
    assert await names(type="team") == ["Shipping"]
    assert await names(parent="shipping") == ["Bo Berg"]
    found = await api.tool("search_knowledge", metadata_filter={"role": "driver"})
    assert [each["name"] for each in found["matches"]] == ["Bo Berg"]
    assert (await api.post("entity-set", slug="shipping", parent="bo-berg"))[0] == 400


async def test_a_schema_is_enforced_and_reaches_nothing_else(api):
    await api.intent("memory-type-set", sort="entity", slug="person", metadataSchema=SCHEMA)
    await api.intent(
        "memory-type-set", sort="entity", slug="odd", metadataSchema={"$ref": "file:///none"}
    )
    token = (await api.intent("token-create", name="o", role="operator"))["token"]

    _, body = await api.post("entity-set", type="person", name="Ann", metadata={"age": "old"})

    assert (
        body["error"]
        == "metadata.age does not fit the type person: 'old' is not of type 'integer'."
    )
    assert (await api.get("memory/entities"))["entities"] == []
    assert "leads nowhere" in (await api.post("entity-set", type="odd", name="X"))[1]["error"]
    async with Api(api.url, api.grpc_address, token) as operator:
        for schema, status in (({"pattern": "(a+)+$"}, 403), ({"type": "nothing"}, 400)):
            fields = {"sort": "entity", "slug": "x", "metadataSchema": schema}
            assert (await operator.post("memory-type-set", **fields))[0] == status


async def test_a_relationship_has_one_form_and_follows_its_rules(api):
    async def relate(source, kind, target):
        return (await api.post("relationship-set", type=kind, **{"from": source, "to": target}))[0]

    for kind, name in (("person", "Ann"), ("person", "Bo"), ("firm", "Acme")):
        await put(api, kind, name)
    rules = [{"source": "person", "target": "firm"}]
    await api.intent(
        "memory-type-set", sort="relationship", slug="works-at", inverse="employs", rules=rules
    )
    await api.intent("memory-type-set", sort="relationship", slug="knows", symmetric=True)

    asked = [
        ("ann", "works-at", "acme"),
        ("acme", "employs", "ann"),
        ("bo", "knows", "ann"),
        ("ann", "knows", "bo"),
        ("ann", "works-at", "bo"),
    ]
    assert [await relate(*each) for each in asked] == [200, 200, 200, 200, 400]

    links = (await api.get("memory/entities/ann"))["relationships"]
    assert sorted((link["from"], link["type"], link["to"]) for link in links) == [
        asked[0],
        asked[2],
    ]
    assert (await api.post("memory-type-delete", sort="relationship", slug="knows"))[0] == 409


async def test_deleting_one_leaves_its_facts_and_children(api):
    await put(api, "team", "Shipping")
    await put(api, "person", "Bo", parent="shipping")
    await api.intent("relationship-set", type="leads", **{"from": "bo", "to": "shipping"})
    await api.remember({"content": "Five people", "entities": ["shipping"]})

    await api.intent("entity-delete", entity="shipping")

    bo = await api.get("memory/entities/bo")
    assert ("parent" in bo["entity"], bo["relationships"]) == (False, [])
    assert [(f["content"], f["entities"]) for f in (await api.get("memory"))["facts"]] == [
        ("Five people", [])
    ]


async def test_a_metadata_filter_is_applied_whole_or_refused(api):
    metadata = {f"k{n}": n for n in range(20)}
    await put(api, "person", "Ann", metadata=metadata)

    found = await api.tool("search_knowledge", metadata_filter=metadata)
    refused = await api.tool("search_knowledge", metadata_filter=metadata | {"lacking": 1})

    assert [each["name"] for each in found["matches"]] == ["Ann"]
    assert "at most 20 keys" in refused


async def test_a_relationship_type_of_only_punctuation_is_not_taken_for_another(api):
    for name in ("Ann", "Bo"):
        await put(api, "person", name)

    status, _ = await api.post("relationship-set", type="->", **{"from": "ann", "to": "bo"})

    assert (status, (await api.get("memory/entities/ann"))["relationships"]) == (400, [])
