"""Runs every benchmark on every installed framework, and draws the cost of a call."""

import argparse
from importlib import import_module

import import_time
import overhead

import compat

TOPICS = [
    *"functions adoption training optimizers autograd trees data".split(),
    *"checkpoints shards growth vocabulary".split(),
]
COLOURS = {"compat": "#1f6fb2", "array-api-compat": "#e08a1e", "autoray": "#8c8c8c"}


def draw(tables, path):
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 8), layout="constrained")
    panels = figure.subplots(1, len(tables), sharey=True, squeeze=False)[0]
    for panel, (name, table) in zip(panels, tables.items(), strict=True):
        calls = [call.partition("(")[0].rpartition(".")[2] for call in table]
        panel.axvline(1, color="black", linewidth=0.8)
        for column, (label, colour) in enumerate(COLOURS.items()):
            if any(ratios := [row[column] for row in table.values()]):
                panel.scatter(ratios, calls, 22, colour, label=label, zorder=9 - column)
        panel.set(title=name, xscale="log", xlabel="time over the native call's, on 8 elements")
        panel.set_xticks([0.5, 1, 2, 4, 8], ["0.5", "1", "2", "4", "8"])
        panel.set(ylim=(len(calls), -1), xlim=(0.35, 8))
        panel.minorticks_off()
        panel.grid(alpha=0.25)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "compat"}):
        figure.savefig(path, metadata={"Date": None} if path.endswith(".svg") else None)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backends", nargs="*", default=compat.available_backends())
    parser.add_argument("--chart", metavar="PATH", help="where to save the chart")
    parser.add_argument("--only", action="append", choices=TOPICS, help="run this, beside overhead")
    options = parser.parse_args()
    import_time.report(options.backends)
    tables = {}
    for name in options.backends:
        backend = compat.set_backend(name)
        tables[name] = overhead.report(backend)
        for topic in options.only or TOPICS:
            import_module(topic).report(backend)
    if options.chart:
        draw(tables, options.chart)


if __name__ == "__main__":
    main()
