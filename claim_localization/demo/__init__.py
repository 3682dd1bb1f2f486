"""The Gradio app, which is both `claim-localization demo` and the Space."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import gradio as gr

from claim_localization import registry, rendering
from claim_localization.demo import actions, examples, views

_HOUR = 3600
_QUEUE_LENGTH = 32
_METHODS = [(views.method_name(name), name) for name in registry.names("methods")]
_EXPORTS = "RIS, MEDLINE, PubMed XML, BibTeX, EndNote, Web of Science, CSV, Excel or JSON"
_ABOUT = """# Claim localization
See where a scientific abstract states a claim. A tool for screening: the models make mistakes, so read what they mark.
"""


def _question() -> tuple[gr.Textbox, gr.Textbox]:
    return (
        gr.Textbox(label="Claim (optional)", placeholder="A statement to judge"),
        gr.Textbox(label="Hypotheses (optional)", placeholder="Name: definition, one a line", lines=3, max_lines=8),
    )


def _html(name: str) -> gr.HTML:
    return gr.HTML(elem_id=name, apply_default_css=False)


def _with_downloads(action: Callable[..., Iterator[actions.Shown]]) -> Callable[..., Iterator[tuple[str, gr.File]]]:
    def run(*inputs: Any) -> Iterator[tuple[str, gr.File]]:
        for html, files in action(*inputs):
            yield html, gr.File(files, visible=bool(files))

    return run


def _abstract_tab(do: actions.Actions) -> None:
    with gr.Row():
        with gr.Column(scale=3):
            text = gr.Textbox(label="Abstract", placeholder="Paste a title and abstract", lines=9, max_lines=9)
        with gr.Column(scale=2):
            claim, hypotheses = _question()
            go = gr.Button("Localize", variant="primary")
    gr.Examples(
        list(examples.QUESTIONS.values()),
        [text, claim, hypotheses],
        example_labels=list(examples.QUESTIONS),
        label="Examples (invented studies)",
        cache_examples=False,
    )
    with gr.Row():
        left = gr.Dropdown(_METHODS, value=views.ONE_PASS, label="Left method")
        right = gr.Dropdown(_METHODS, value="marc", label="Right method")
        threshold = gr.Slider(0, 1, value=0.2, step=0.05, label="Threshold for word scores", scale=2)
    known, shown = gr.State(time_to_live=_HOUR), _html("answer")
    inputs = [text, claim, hypotheses, left, right]
    gr.on([go.click, claim.submit], do.localize, inputs, known, show_progress_on=shown, show_progress="minimal")
    # Drawing needs no model, so it never waits behind one.
    drawing = {"show_progress": "hidden", "concurrency_limit": None, "trigger_mode": "always_last"}
    gr.on([known.change, threshold.change], views.answer, [known, threshold], shown, **drawing)


def _report_tab(do: actions.Actions) -> None:
    with gr.Row():
        with gr.Column(scale=3):
            files = gr.File(label="Exports", file_count="multiple", elem_id="exports")
            gr.Markdown(f"{_EXPORTS}. Up to {actions.MAX_REPORT_RECORDS:,} records.")
            deduplicate = gr.Checkbox(label="Merge duplicates, by DOI and then by title")
        with gr.Column(scale=2):
            claim, hypotheses = _question()
            quick = [choice for choice in _METHODS if choice[1] in (views.ONE_PASS, "marc")]
            method = gr.Radio(quick, value=views.ONE_PASS, label="Method")
            with gr.Row():
                go, stop = gr.Button("Make the report", variant="primary"), gr.Button("Stop")
    shown, downloads = _html("report"), gr.File(label="Download", visible=False, elem_id="report-files")
    inputs = [files, claim, hypotheses, method, deduplicate]
    job = go.click(_with_downloads(do.report), inputs, [shown, downloads], show_progress="minimal")
    stop.click(lambda: views.message("Stopped."), None, shown, cancels=job)


def _verify_tab(do: actions.Actions) -> None:
    with gr.Row():
        with gr.Column(scale=3):
            files = gr.File(
                label="Library: any exports, or none for the demo's own", file_count="multiple", elem_id="library"
            )
        with gr.Column(scale=2):
            claim = gr.Textbox(examples.WALKING_CLAIM, label="Claim to verify")
            k = gr.Slider(1, 20, value=5, step=1, label="Abstracts to read")
            go = gr.Button("Verify", variant="primary")
    shown, downloads = _html("verdicts"), gr.File(label="Download", visible=False, elem_id="verdict-files")
    outputs = [shown, downloads]
    gr.on([go.click, claim.submit], _with_downloads(do.verify), [files, claim, k], outputs, show_progress="minimal")


def build_demo(model: Any = None, device: str | None = None) -> gr.Blocks:
    """The app for a model as `load` takes it, or for a pipeline. Its `launch` has the styles and limits as defaults."""
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"  # The argument below does not stop every request.
    do = actions.Actions(model, device)
    with gr.Blocks(
        title="Claim localization", analytics_enabled=False, fill_width=True, delete_cache=(_HOUR, 6 * _HOUR)
    ) as demo:
        gr.Markdown(_ABOUT)
        for name, fill in (
            ("One abstract", _abstract_tab),
            ("An export", _report_tab),
            ("Verify a claim", _verify_tab),
        ):
            with gr.Tab(name):
                fill(do)
    demo.queue(max_size=_QUEUE_LENGTH, default_concurrency_limit=1, api_open=False)
    demo.launch = partial(
        demo.launch,
        # Gradio's own themes fetch their fonts from Google.
        theme=gr.themes.Default(primary_hue="blue", font=["system-ui", "sans-serif"], font_mono=["monospace"]),
        # Not as `css`, which Gradio rewrites, and in doing so loses the marks' underlines.
        head=f"<style>{rendering.render('demo.css')}</style>",
        max_file_size=f"{actions.MAX_FILE_MB}mb",
        share=False,
        ssr_mode=False,
        enable_monitoring=False,
        run_history=False,
        footer_links=[],
    )
    return demo
