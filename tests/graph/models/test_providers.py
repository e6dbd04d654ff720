"""The model client against each provider's own fields, refusals and notations."""

import json

import pytest
from pydantic import BaseModel

from graph.models import Endpoint, Models, metering
from graph.models.thinking import SWITCHES
from graph.tools.base import Tool
from tests.graph.models.rig import ASK, LONG, Verdict, outcomes
from tests.support.fakes.model import Calls, Refusal, paced
from tests.support.fakes.providers import deltas, obliging, thinker, tools_only_without_effort


class Hint(BaseModel):
    hints: list[str]


@pytest.mark.parametrize(
    ("off", "refuses"),
    [
        (("reasoning_effort", "none"), ()),
        (("thinking", {"type": "disabled"}), ("reasoning_effort",)),
        (("enable_thinking", False), ()),
        (("chat_template_kwargs", {"enable_thinking": False}), ("thinking",)),
    ],
)
async def test_short_jobs_find_the_field_that_turns_thinking_off(lone, off, refuses):
    lone.main.reply = thinker(off, refuses)
    for _ in SWITCHES:
        with metering() as calls:
            assert await lone.models.structured("fast", ASK, Verdict) == Verdict(right=True)
    assert outcomes(calls) == ["ok"]
    assert lone.main.requests[-1].body[off[0]] == off[1]
    await lone.ask()
    await lone.models.structured("main", ASK, Verdict, seconds=60)
    assert not any(off[0] in request.body for request in lone.main.requests[-2:])


async def test_a_server_that_refuses_every_such_field_costs_one_request_once(lone):
    lone.main.reply, lone.main.refuses = obliging, {name for name, _ in SWITCHES}
    with metering() as calls:
        for _ in range(3):
            assert await lone.models.structured("fast", ASK, Verdict) == Verdict(right=True)
    assert outcomes(calls) == ["http 400", "ok", "ok", "ok"]


async def test_the_operators_fields_are_sent_and_a_refused_one_is_named(lone, caplog):
    extra = {"enable_thinking": True, "top_k": 5}
    lone.models = Models({"main": Endpoint(lone.main.url, lone.main.key, "m", "LLM", extra)})
    lone.main.reply = obliging
    await lone.models.structured("fast", ASK, Verdict)
    body = lone.main.requests[0].body
    assert extra.items() <= body.items()
    assert "reasoning_effort" not in body
    lone.main.reply = thinker(None, refuses=["top_k"])
    assert await lone.ask() is None
    assert "refuses top_k in LLM_EXTRA_BODY" in caplog.text


async def test_tools_are_kept_where_they_need_thinking_off(lone):
    lone.main.reply = tools_only_without_effort
    for _ in range(2):
        with metering() as calls:
            assert await lone.ask(tools=lone.tools) == "Done"
    assert (outcomes(calls), len(lone.ran)) == (["ok", "ok"], 2)
    assert lone.models.takes_tools("main")
    await lone.ask()
    assert "reasoning_effort" not in lone.main.requests[-1].body


CALL = {"id": "a", "type": "function", "function": {"name": "echo", "arguments": '{"say": "x"}'}}
SIGNED = {**CALL, "extra_content": {"google": {"thought_signature": "Ej+Q/=="}}}
BLOCK = {"type": "reasoning.text", "index": 0}


@pytest.mark.parametrize(
    ("sent", "wanted"),
    [
        ([{"tool_calls": [SIGNED]}], {"tool_calls": [SIGNED]}),
        ([{"reasoning_content": "", "tool_calls": [CALL]}], {"reasoning_content": ""}),
        ([{"reasoning": "a"}, {"reasoning": "b", "tool_calls": [CALL]}], {"reasoning": "ab"}),
        (
            [
                {"reasoning_details": [{**BLOCK, "text": "a"}]},
                {"reasoning_details": [{**BLOCK, "text": "b", "signature": "s"}]},
                {"tool_calls": [CALL]},
            ],
            {"reasoning_details": [{**BLOCK, "text": "ab", "signature": "s"}]},
        ),
    ],
    ids=["Gemini", "DeepSeek", "Ollama", "OpenRouter"],
)
async def test_what_a_provider_attached_goes_back_to_it_alone(rig, sent, wanted):
    plain = {"role": "assistant", "content": "", "tool_calls": [CALL]}
    rig.main.reply = lambda request: 500 if request.results else deltas(*sent)
    assert await rig.ask(tools=rig.tools) == "spare"
    assert rig.main.requests[-1].body["messages"][1] == plain | wanted
    assert rig.spare.requests[-1].body["messages"][1] == plain


@pytest.mark.parametrize(
    ("refusal", "logged"),
    [
        (Refusal("Content Exists Risk", "invalid_request_error"), "Content Exists Risk"),
        (Refusal("Input data may contain: Why?", "data_inspection_failed"), "data_inspection"),
        (Refusal("系统检测到输入或生成内容可能包含不安全或敏感内容", "1301"), "1301"),
        (Refusal("The response was filtered.", "content_filter"), "content_filter"),
        ("Half of an ans", "content_filter"),
    ],
)
async def test_a_content_filter_refuses_one_question_and_no_more(lone, caplog, refusal, logged):
    lone.main.reply, lone.main.finish = refusal, "content_filter"
    with metering() as calls:
        assert await lone.ask(tools=lone.tools) is None
    assert outcomes(calls) == ["content refused"]
    assert logged in caplog.text
    assert "BASE_URL" not in caplog.text and "Why?" not in caplog.text
    lone.main.reply, lone.main.finish = obliging, "stop"
    assert await lone.ask(tools=lone.tools) == "Done"
    assert lone.ran


ARGUMENTS = '{"say": "12", "times": 3}'
DSML = (
    '<｜DSML｜tool_calls>\n<｜DSML｜invoke name="echo">\n'
    '<｜DSML｜parameter name="say" string="true">12</｜DSML｜parameter>\n'
    '<｜DSML｜parameter name="times" string="false">3</｜DSML｜parameter>\n'
    "</｜DSML｜invoke>\n</｜DSML｜tool_calls>"
)
WRITTEN_CALLS = {
    "DSML": DSML,
    "DSML, doubled bars": DSML.replace("｜", "｜｜"),
    "DSML, spaced": DSML.replace("｜DSML｜", " | DSML | "),
    "DeepSeek V3": "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>echo"
    f"\n```json\n{ARGUMENTS}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
    "Hermes": f'<tool_call>\n{{"name": "echo", "arguments": {ARGUMENTS}}}\n</tool_call>',
    "Qwen": "<tool_call>\n<function=echo>\n<parameter=say>\n12\n</parameter>\n"
    "<parameter=times>\n3\n</parameter>\n</function>\n</tool_call>",
    "GLM": "<tool_call>echo\n<arg_key>say</arg_key><arg_value>12</arg_value>"
    "<arg_key>times</arg_key><arg_value>3</arg_value></tool_call>",
    "Kimi": "<|tool_calls_section_begin|><|tool_call_begin|>functions.echo:0"
    f"<|tool_call_argument_begin|>{ARGUMENTS}<|tool_call_end|><|tool_calls_section_end|>",
    "MiniMax": '<minimax:tool_call><invoke name="echo"><parameter name="say">12</parameter>'
    '<parameter name="times">3</parameter></invoke></minimax:tool_call>',
    "Mistral": f"[TOOL_CALLS]echo[ARGS]{ARGUMENTS}",
    "gpt-oss": "<|start|>assistant<|channel|>commentary to=functions.echo <|constrain|>json"
    f"<|message|>{ARGUMENTS}<|call|>",
    "Llama": f'<|python_tag|>{{"name": "echo", "parameters": {ARGUMENTS}}}',
}


async def watch(rig, text, **options):
    """Has `text` written a character at a time. Returns the reply and each preview."""
    shown = []

    async def preview(so_far):
        shown.append(so_far)

    rig.main.reply = lambda request: "Done" if request.results else paced(rig.clock, text)
    return await rig.ask(preview=preview, **options), shown


def typed_echo(rig):
    properties = {"say": {"type": "string"}, "times": {"type": "integer"}}
    return [Tool("echo", "", {"type": "object", "properties": properties}, rig.echo)]


@pytest.mark.parametrize("streams", [True, False])
@pytest.mark.parametrize("notation", WRITTEN_CALLS)
async def test_a_call_written_as_text_is_run_and_never_shown(lone, notation, streams):
    lone.main.streams = streams
    text = LONG + WRITTEN_CALLS[notation]
    reply, shown = await watch(lone, text, tools=typed_echo(lone), is_last=lambda _: True)
    assert reply == LONG.strip()
    assert lone.ran == [{"say": "12", "times": 3}]
    assert bool(shown) == streams
    assert [so_far for so_far in shown if not LONG.startswith(so_far)] == []


@pytest.mark.parametrize("notation", WRITTEN_CALLS)
async def test_with_no_tools_on_offer_the_markup_is_dropped(lone, notation):
    lone.main.reply = LONG + WRITTEN_CALLS[notation]
    assert await lone.ask() == LONG.strip()


async def test_a_reply_that_is_only_a_calls_json_is_a_call(lone):
    text = f'```json\n{{"name": "echo", "arguments": {json.dumps({"say": LONG})}}}\n```'
    assert await watch(lone, text, tools=lone.tools) == ("Done", [])
    assert lone.ran == [{"say": LONG}]


@pytest.mark.parametrize("notation", WRITTEN_CALLS)
async def test_a_written_call_that_was_cut_off_is_not_run(lone, notation):
    text = WRITTEN_CALLS[notation]
    lone.main.finish = "length"
    assert await watch(lone, text[: text.index("times")], tools=lone.tools) == ("Done", [])
    assert not lone.ran
    assert lone.main.requests[-1].results[0].startswith("Error:")


@pytest.mark.parametrize(
    ("begin", "end"),
    [
        ("◁think▷", "◁/think▷"),
        ("<think>", "</think>"),
        ("[THINK]", "[/THINK]"),
        ("<seed:think>", "</seed:think>"),
        ("<|channel>thought\n", "<channel|>"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ],
)
async def test_thinking_in_any_notation_is_never_shown(lone, begin, end):
    reply, shown = await watch(lone, f"{begin}{'The key is 12. ' * 20}{end}{LONG}<|im_end|>")
    assert reply == LONG.strip()
    assert shown
    assert [so_far for so_far in shown if not LONG.startswith(so_far)] == []


@pytest.mark.parametrize(
    "text",
    [
        "If a < |x| and |x| > b, then <a|b> is not a tag.",
        "A model writes `<tool_call>` before a call.",
        '{"name": "Ada", "age": 36}',
        "```html\n<p>Hello</p>\n```",
    ],
)
async def test_an_answer_that_only_looks_like_markup_is_kept(lone, text):
    lone.main.reply = text
    assert await lone.ask(tools=lone.tools) == text


FORMULAS = [
    r"$a \neq b$",
    r"\rho = m / V",
    r"the torque \tau = r \times F",
    r"\triangle ABC \cong \triangle DEF",
    r"\frac{\beta}{\sqrt{2}} \right) \nabla f \theta \underline{x}",
    r"$E = h\nu$, \(x \ne 0\)",
    r"\begin{cases} x = 1 \\ y = 2 \end{cases}",
]


@pytest.mark.parametrize("doubled", [False, True])
@pytest.mark.parametrize("formula", FORMULAS)
async def test_latex_survives_in_replies_and_in_arguments(lone, formula, doubled):
    written = json.dumps(formula) if doubled else f'"{formula}"'
    lone.main.reply = f'{{"hints": [{written}]}}'
    assert await lone.models.structured("main", ASK, Hint) == Hint(hints=[formula])
    lone.main.reply = Calls(("echo", f'{{"say": {written}}}'))
    await lone.ask(tools=lone.tools, is_last=lambda _: True)
    assert lone.ran == [{"say": formula}]


async def test_line_breaks_and_tabs_stay_what_they_are(lone):
    hints = ["First\nnext\nequal sides\ne.g. this", "a\tthen\ttotal", "So:\nu = 3\ni) go", 'é "x"']
    lone.main.reply = {"hints": hints}
    assert await lone.models.structured("main", ASK, Hint) == Hint(hints=hints)


@pytest.mark.parametrize(
    "written",
    [
        r'Here: ```json {"hints": ["a \neq b", "c",],} ```',
        r"{'hints': ['a \neq b', 'c']}",
        r'{hints: ["a \neq b" "c"]}',
        r'{"hints": ["a \neq b", "c"]',
        r'{"result": {"hints": ["a \neq b", "c"]}}',
    ],
)
async def test_json_that_is_nearly_right_needs_no_second_request(lone, written):
    lone.main.reply = written
    assert await lone.models.structured("main", ASK, Hint) == Hint(hints=[r"a \neq b", "c"])
    assert len(lone.main.requests) == 1


async def test_what_was_cut_off_by_length_is_not_repaired(lone):
    lone.main.reply, lone.main.finish = '{"hints": ["Add 3", "Divide by 1', "length"
    assert await lone.models.structured("main", ASK, Hint) is None
    half = {"tool_calls": [{**CALL, "function": {"name": "echo", "arguments": '{"say": "at 1'}}]}
    lone.main.reply = lambda request: "Sorry." if request.results else deltas(half)
    assert await lone.ask(tools=lone.tools) == "Sorry."
    assert not lone.ran
