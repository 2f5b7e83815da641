from grader.checking import check, expect
from tests.lesson11 import drivers


async def created(homework, strategies, name, config):
    """The values that the strategy's factory got."""
    outcome = await homework.run(drivers.create, strategies, name, config)
    expect(
        "error" not in outcome,
        f"The settings {strategies[name]} (name, kind, default) allow the config {config}, "
        f"yet it was refused: {outcome.get('error')!r}.",
    )
    ran = [strategy for strategy, _ in outcome["made"]]
    expect(ran == [name], f"Creating {name!r} should run its factory once; those run were {ran}.")
    expect(outcome["returned"], "The factory made a model, but `create` did not return it.")
    return outcome["made"][0][1]


async def refused(homework, strategies, name, config, fault):
    """The message of the ConfigError."""
    outcome = await homework.run(drivers.create, strategies, name, config)
    expect("error" in outcome, f"{fault}, yet no ConfigError was raised.")
    expect(not outcome["made"], f"{fault}, yet a factory was run before the error.")
    return outcome["error"]


@check(
    "registry",
    "create hands the settings to the named strategy's factory, each as its own kind",
    why="A command line holds only text. Convert it once, here, and no strategy has to.",
    read="Task 1: registry",
)
async def test_creates(homework, made):
    name, key, count = made.word(), made.word(), made.random.randint(2, 99)
    settings = [["key", "str", None], ["retries", "int", None], ["timeout", "float", None]]
    strategies = {made.word(): settings, name: settings, made.word(): []}
    config = {"timeout": "1.5", "key": key, "retries": str(count)}
    values = await created(homework, strategies, name, config)
    wanted = {"key": key, "retries": count, "timeout": 1.5}
    expect(values == wanted, f"The factory should get {wanted}, but it got {values}.")


@check(
    "registry",
    "a setting that is not given takes its default, even 0",
    why="Zero retries is a choice. Only a default of None means that there is none.",
    read="Task 1: registry",
)
async def test_defaults(homework, made):
    name, url = made.word(), made.word()
    settings = [["url", "str", url], ["retries", "int", 0], ["timeout", "float", 60.0]]
    values = await created(homework, {name: settings}, name, {"timeout": "0"})
    wanted = {"url": url, "retries": 0, "timeout": 0.0}
    expect(values == wanted, f"With defaults the factory should get {wanted}, not {values}.")
    values = await created(homework, {name: settings}, name, {"url": ""})
    expect(
        values.get("url") == "",
        f"The config gives url as '', yet the factory got {values}.",
        why="Empty text is a value too. It is how a user clears a default.",
    )


@check(
    "registry",
    "an unknown strategy is refused, with the names that there are",
    why="The next thing that the user needs is the right spelling.",
    read="Strategies",
)
async def test_unknown_strategy(homework, made):
    strategies, name = {made.word(): [], made.word(): []}, made.word()
    message = await refused(homework, strategies, name, {}, f"There is no strategy {name!r}")
    for each in (name, *strategies):
        expect(each in message, f"The message {message!r} should name {each!r}.")


@check(
    "registry",
    "one error names every setting that is missing, unknown or of the wrong kind",
    why="With one fault for each run, three faults take the user four runs to get started.",
    read="Strategies",
)
async def test_faults(homework, made):
    name, first, second, number, misspelt = (made.word() for _ in range(5))
    optional = {name: [[number, "int", 1]]}
    required = {name: [[first, "str", None], [number, "int", 1], [second, "str", None]]}
    for strategies, config, faulty, fault in [
        (required, {}, [first, second], "Two required settings are missing"),
        (optional, {misspelt: "2"}, [misspelt], "The config has a key that is no setting"),
        (optional, {number: "many"}, [number], "'many' is no int"),
        (
            required,
            {number: "many", misspelt: "2"},
            [first, second, number, misspelt],
            "Four settings are at fault",
        ),
    ]:
        message = await refused(homework, strategies, name, config, fault)
        left_out = [setting for setting in faulty if setting not in message]
        expect(not left_out, f"{fault}, but the message {message!r} leaves out {left_out}.")


@check(
    "registry",
    "no error quotes a value",
    why="A key given under the wrong name is still a key, and errors end up in logs.",
    read="Strategies",
    after=test_faults,
)
async def test_no_values(homework, made):
    name, key = made.word(), f"sk-{made.word()}"
    strategies = {name: [["key", "str", None], ["timeout", "float", 60.0]]}
    for config in ({"key": key, "timeout": key}, {"kee": key}):
        message = await refused(homework, strategies, name, config, "A setting is wrong")
        expect(key not in message, f"The message {message!r} gives away the value {key!r}.")
