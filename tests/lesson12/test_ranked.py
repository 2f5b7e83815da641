from mcp.types import ModelHint, ModelPreferences

from grader.checking import check, expect
from tests.lesson12.choosing import chosen, model, request


def preferring(*hints, **priorities):
    preferences = ModelPreferences(
        hints=[ModelHint(name=hint) for hint in hints] or None,
        **{f"{name}_priority": weight for name, weight in priorities.items()},
    )
    return request("Hello.", model_preferences=preferences)


async def expect_orders(homework, catalogue, *cases):
    """Each case is a request, its description, and the catalogue's indexes in the right order."""
    names = [entry["name"] for entry in catalogue]
    orders = await chosen(homework, "ranked", catalogue, *(asked for asked, _, _ in cases))
    for order, (_, described, indexes) in zip(orders, cases, strict=True):
        wanted = [names[index] for index in indexes]
        expect(
            sorted(order) == sorted(names),
            f"With {described}, {names} became {order}. No model may be lost or doubled.",
            why="A hint is advice. A model that matches none is still better than no reply.",
        )
        expect(order == wanted, f"With {described}, expected {wanted}, but you gave {order}.")


@check(
    "ranked",
    "a model whose name holds the hint comes first, and the others follow",
    why="A hint is a part of a name, so that it outlives any one version of a model.",
    read="Which model should",
)
async def test_hint(homework, made):
    hint = made.word()
    catalogue = [model(made.id()), model(made.id()), model(f"{made.word()}/{hint}-2")]
    await expect_orders(homework, catalogue, (preferring(hint), f"the hint {hint!r}", [2, 0, 1]))


@check(
    "ranked",
    "hints count in their order, in any letter case",
    why="The server lists its first choice first, and cannot know how your catalogue spells it.",
    read="Which model should",
)
async def test_hint_order(homework, made):
    first, second, absent = made.word(), made.word(), made.word()
    names = [made.id(), f"{second}-1", f"{first}-1", f"{second}-{first}", f"{absent.upper()}-1"]
    hints = [made.word(), first, second]
    await expect_orders(
        homework,
        [model(name) for name in names],
        (preferring(*hints), f"the hints {hints}", [2, 3, 1, 0, 4]),
        (preferring(first.title()), f"the capitalized hint {first.title()!r}", [2, 3, 0, 1, 4]),
        (preferring(absent), f"the hint {absent!r} for a name in capitals", [4, 0, 1, 2, 3]),
    )


@check(
    "ranked",
    "with nothing to go by, the catalogue's order stands",
    why="Every preference is optional, and the first model in the catalogue is the user's default.",
    read="Task 2: ranked",
)
async def test_default(homework, made):
    catalogue = [
        model(f"m-{made.word()}"),
        model(f"z-{made.word()}", speed=1, intelligence=1, price=0),
        model(f"a-{made.word()}", speed=0, intelligence=0, price=1),
    ]
    last = catalogue[2]["name"]
    await expect_orders(
        homework,
        catalogue,
        (request("Hello."), "no preferences", [0, 1, 2]),
        (preferring(), "preferences that are all None", [0, 1, 2]),
        (preferring(None, "", last), f"two hints with no name, then {last!r}", [2, 0, 1]),
    )


@check(
    "ranked",
    "priorities weigh speed, intelligence and a low price",
    why="A high cost priority means that cost matters, so the cheap model gains by it.",
    read="Which model should",
)
async def test_priorities(homework, made):
    catalogue = [
        model(f"middling-{made.word()}", speed=0.5, intelligence=0.7, price=0.5),
        model(f"clever-{made.word()}", speed=0.1, intelligence=1, price=1),
        model(f"fast-{made.word()}", speed=1, intelligence=0.3, price=0.7),
        model(f"cheap-{made.word()}", speed=0.3, intelligence=0, price=0),
    ]
    weights = {"speed": 0.2, "intelligence": 0.8, "cost": 0.6}  # They score 0.96, 0.82, 0.62, 0.66.
    await expect_orders(
        homework,
        catalogue,
        (preferring(speed=0.1), "only a speed priority", [2, 0, 3, 1]),
        (preferring(intelligence=0.1), "only an intelligence priority", [1, 0, 2, 3]),
        (preferring(cost=0.1), "only a cost priority", [3, 0, 2, 1]),
        (preferring(**weights), f"the priorities {weights} and {catalogue}", [0, 1, 3, 2]),
    )


@check(
    "ranked",
    "a hint comes before any score, and scores order the models that it matches",
    why="A hint may name a whole family. The priorities then choose within it.",
    read="Which model should",
    after=test_priorities,
)
async def test_both(homework, made):
    hint = made.word()
    catalogue = [
        model(f"slow-{made.word()}", speed=0.2),
        model(f"slowest-{hint}", speed=0),
        model(f"fastest-{made.word()}", speed=1),
        model(f"slower-{hint}", speed=0.1),
    ]
    described = f"the hint {hint!r} and a speed priority"
    await expect_orders(homework, catalogue, (preferring(hint, speed=1), described, [3, 1, 2, 0]))
