from mcp.types import ImageContent, TextContent

from grader.checking import check, expect
from tests.lesson12.choosing import chosen, model, request

IMAGE = ImageContent(data="AAAA", mime_type="image/png")


async def expect_to_need(homework, made, tokens, asked, described):
    """A window of `tokens` must be enough for the request, and one token less must not."""
    short, exact = made.word(), made.word()
    [names] = await chosen(
        homework, "able", [model(short, tokens - 1), model(exact, tokens)], asked
    )
    needs = f"{described} need {tokens} tokens"
    expect(short not in names, f"{needs}, yet a model with a window of {tokens - 1} was kept.")
    expect(exact in names, f"{needs}, yet a model with a window of just that was dropped.")


@check(
    "able",
    "able keeps the models whose window is large enough, in the catalogue's order",
    why="A prompt that is too long for a model is an error there, after the wait.",
    read="Which models can",
)
async def test_window(homework, made):
    windows = [9000, 50, 3000, 60, 200_000]
    made.random.shuffle(windows)
    catalogue = [model(made.word(), window) for window in windows]
    [names] = await chosen(homework, "able", catalogue, request(made.text(800)))
    kept = [entry["window"] for name in names for entry in catalogue if entry["name"] == name]
    wanted = [window for window in windows if window > 300]
    expect(kept == wanted, f"For 300 tokens, expected the windows {wanted}; you kept {kept}.")


@check(
    "able",
    "the window must hold the prompt and the reply, and an exact fit is a fit",
    why="A model writes its reply into the same window that holds the prompt.",
    read="Which models can",
)
async def test_reply(homework, made):
    prompt, reply = made.random.randint(20, 50), made.random.randint(100, 900)
    asked = request(made.text(prompt * 4), max_tokens=reply)
    described = f"{prompt * 4} characters and max_tokens={reply}"
    await expect_to_need(homework, made, prompt + reply, asked, described)


@check(
    "able",
    "all the text counts: the system prompt, every message and every block",
    why="The model reads all of it, and a message may hold a list of blocks.",
    read="Task 1: able",
    after=test_reply,
)
async def test_all_text(homework, made):
    blocks = [TextContent(text=made.text(40)), TextContent(text=made.text(80))]
    asked = request(made.text(160), blocks, system_prompt=made.text(320))
    described = "A system prompt of 320 characters, messages of 160 and 40 + 80, and max_tokens=100"
    await expect_to_need(homework, made, 250, asked, described)


@check(
    "able",
    "the characters are added up, and then rounded up to tokens once",
    why="An estimate that errs should err on the side of a request that fits.",
    read="Task 1: able",
    after=test_reply,
)
async def test_rounding(homework, made):
    asked = request(made.text(21), made.text(21), made.text(23))
    await expect_to_need(homework, made, 117, asked, "65 characters in all and max_tokens=100")


@check(
    "able",
    "an image needs a model that takes images, and 1000 tokens of its window",
    why="A model that cannot see gives an error, or worse, an answer that ignores the picture.",
    read="Which models can",
    after=test_reply,
)
async def test_images(homework, made):
    blind, sighted = made.word(), made.word()
    catalogue = [model(blind, takes_images=False), model(sighted)]
    mixed = request([TextContent(text=made.text(40)), IMAGE], made.text(40))
    for_text, for_image = await chosen(homework, "able", catalogue, request(made.text(40)), mixed)
    expect(blind in for_text, "A model that takes no images was dropped for a request with none.")
    expect(
        blind not in for_image, "The first message has an image, yet a text-only model was kept."
    )
    expect(sighted in for_image, "A model that takes images was dropped for a request with one.")
    await expect_to_need(homework, made, 2100, request(IMAGE, IMAGE), "2 images and max_tokens=100")
