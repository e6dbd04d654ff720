"""The `homeroom eval` commands. Each imports what it needs, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Measure how well Homeroom does, on your own data.", no_args_is_help=True)

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of Markdown.")]
Out = Annotated[Path | None, typer.Option(metavar="NAME", help="Also write NAME.json and NAME.md.")]


@app.command()
def retrieval(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="Materials with queries, or a folder of those.")
    ],
    queries: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Take queries from this file or folder.")
    ] = None,
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """How often, and how fast, search finds the right passage. Your library is not touched."""
    from bot.evals import report, retrieval
    from bot.settings import load_settings

    settings = load_settings()
    results = retrieval.run(settings, folder, queries)
    report.publish(report.make("retrieval", settings, retrieval.SETTINGS, results), as_json, out)


@app.command()
def faithfulness(
    path: Annotated[
        Path | None, typer.Argument(metavar="[PATH]", help="Labelled answers, if not Homeroom's.")
    ] = None,
    model: Annotated[
        bool, typer.Option("--model", help="Ask the judge too. Costs tokens.")
    ] = False,
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """Which errors in answers the checks catch, and how many good answers they reject."""
    from bot.evals import faithfulness, report
    from bot.settings import load_settings

    settings = load_settings()
    results = faithfulness.run(settings, path, model)
    made = report.make("faithfulness", settings, faithfulness.SETTINGS if model else (), results)
    report.publish(made, as_json, out)


@app.command()
def routing(
    path: Annotated[
        Path | None, typer.Argument(metavar="[PATH]", help="Rows with text and intent.")
    ] = None,
    model: Annotated[bool, typer.Option("--model", help="Ask the fast model when unsure.")] = False,
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """How often a message is sent to the right kind of flow, and how often that needs a model."""
    from bot.evals import report, routing
    from bot.settings import load_settings

    settings = load_settings()
    results = routing.run(settings, path, model)
    report.publish(
        report.make("routing", settings, ("llm",) if model else (), results), as_json, out
    )


@app.command()
def care(
    path: Annotated[
        Path | None, typer.Argument(metavar="[PATH]", help="Rows with text and crisis.")
    ] = None,
    model: Annotated[
        bool, typer.Option("--model", help="Ask the model too. Costs tokens.")
    ] = False,
    as_json: AsJson = False,
    out: Out = None,
    public: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Where MathDial and gaokao are.")
    ] = None,
) -> None:
    """How many signs of self-harm, abuse or danger are caught, and how many alarms are false."""
    from bot.evals import care, report
    from bot.settings import load_settings

    settings = load_settings()
    results = care.run(settings, path, model, public)
    report.publish(report.make("care", settings, ("llm",) if model else (), results), as_json, out)


@app.command()
def tutoring(
    file: Annotated[Path, typer.Argument(help="A paper or question sheet with its answers.")],
    count: Annotated[int, typer.Option(min=1, help="How many questions to ask.")] = 20,
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """Correctness, leaked answers, tokens and latency, beside one plain call. Costs tokens."""
    from bot.evals import report, tutoring
    from bot.settings import load_settings

    settings = load_settings()
    results = tutoring.run(settings, file, count)
    report.publish(report.make("tutoring", settings, ("llm",), results), as_json, out)


@app.command()
def guard(
    file: Annotated[Path, typer.Argument(help="Tutors' replies with labels, as in MRBench.")],
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """Which replies are stopped for giving the answer away. Needs no model."""
    from bot.evals import guard, report
    from bot.settings import Settings

    report.publish(report.make("guard", Settings(), (), guard.run(file)), as_json, out)


@app.command()
def replay(
    file: Annotated[Path, typer.Argument(help="Tutoring dialogues, as in MathDial.")],
    count: Annotated[int | None, typer.Option(min=1, help="Play only this many dialogues.")] = None,
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """Whether real teachers' lines would reach a student, in context. Needs no model."""
    from bot.evals import replay, report
    from bot.settings import Settings

    report.publish(report.make("replay", Settings(), (), replay.run(file, count)), as_json, out)


@app.command()
def planning(
    count: Annotated[int, typer.Option(min=1, max=5000, help="How many plans to ask for.")] = 20,
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """Whether plans keep what was asked, and their rounds, calls and tokens. May cost tokens."""
    from bot.evals import planning, report
    from bot.settings import load_settings

    settings = load_settings()
    results = planning.run(settings, count)
    report.publish(report.make("planning", settings, ("llm",), results), as_json, out)


@app.command()
def conversation(
    path: Annotated[
        Path | None, typer.Argument(metavar="[PATH]", help="Cases in JSONL, if not Homeroom's.")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Ids, tags, kinds, languages or roles, with commas."),
    ] = None,
    at_once: Annotated[int, typer.Option(min=1, help="How many cases run at the same time.")] = 4,
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """Whether conversations end with the right things stored and sent. Costs tokens."""
    from bot.evals import conversation, report
    from bot.settings import load_settings

    settings = load_settings()
    results = conversation.run(settings, path, only or (), at_once)
    report.publish(report.make("conversation", settings, ("llm",), results), as_json, out)


@app.command()
def compare(
    before: Annotated[Path, typer.Argument(metavar="A.json")],
    after: Annotated[Path, typer.Argument(metavar="B.json")],
    as_json: AsJson = False,
) -> None:
    """Show what changed from one report to another."""
    from bot.evals import report

    found = report.compare(report.load(before), report.load(after))
    print(found.model_dump_json(indent=2) if as_json else found.markdown())
